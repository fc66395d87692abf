"""A web site on loopback, whose pages a test sets."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Response:
    body: object = b""
    """Bytes, text, something for JSON, or a generator of chunks."""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    target: str
    headers: dict
    body: object

    @property
    def path(self):
        return unquote(urlsplit(self.target).path)

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


def page(title, *paragraphs):
    body = "".join(text if text.startswith("<") else f"<p>{text}</p>" for text in paragraphs)
    return f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{body}</article></body></html>"


class Site:
    def __init__(self, tls=None):
        self.pages = {}
        """By path: a Response, its body, or a function from a Request to either."""
        self.requests = []
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def hits(self, path):
        return sum(request.path == path for request in self.requests)

    def respond(self, request):
        found = self.pages.get(request.path, Response(page("Not Found", "The secret code is 4242."), 404))
        return found(request) if callable(found) else found

    def as_searxng(self, *results):
        """Each result is an address or a path on this site, a title and a snippet. Returns the options to use it."""
        hits = [
            {"url": address if ":" in address else self.url + address, "title": title, "content": snippet}
            for address, title, snippet in results
        ]
        self.pages["/search"] = {"results": hits}
        return ["--source", f"searxng={self.url}"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(
            self.path, {name.lower(): value for name, value in self.headers.items()}, json.loads(sent or "null")
        )
        self.server.site.requests.append(request)
        response = self.server.site.respond(request)
        response = response if isinstance(response, Response) else Response(response)
        body, kind = response.body, "text/html"
        if isinstance(body, dict | list):
            body, kind = json.dumps(body), "application/json"
        headers = {"content-type": kind}
        if isinstance(body, str | bytes):
            body = [body.encode() if isinstance(body, str) else body]
            headers["content-length"] = len(body[0])
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in body if self.command != "HEAD" else ():
                if self.server.site.closed.is_set():
                    break
                self.wfile.write(chunk.encode() if isinstance(chunk, str) else chunk)

    do_POST = do_HEAD = do_GET

    def log_message(self, *_):
        pass
