"""What every agent in the research benchmark meets: the same pages, search, embeddings and model, equally slow."""

import base64
import json
import re
import time
from functools import cache
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.support.model_server import event, stream
from tests.support.site import Response, Site
from tests.support.system import POSTGRESQL_MANUAL

MANUALS = {"python": Path("/usr/share/doc/python3/html"), "postgresql": POSTGRESQL_MANUAL}
REQUEST_SECONDS = PAGE_SECONDS = 0.3
PROMPT_TOKENS_A_SECOND, OUTPUT_TOKENS_A_SECOND = 2_000, 100
LAST_WORDS = "That is all."


@cache
def _tokenizer(repository):
    return Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json", token=False))


def tokens(text):
    return len(_tokenizer("HuggingFaceTB/SmolLM2-360M-Instruct").encode(text).ids)


def holds(text, fact):
    """By letters and digits alone, and without link targets, so that no agent's Markdown hides a fact."""
    bare, wanted = (re.sub(r"[\W_]", "", re.sub(r"\]\([^)]*\)", "", each).lower()) for each in (text, fact))
    return wanted in bare


@cache
def _embedder():
    import voice  # noqa: F401, I001 - it turns off onnxruntime's telemetry
    import onnxruntime

    return onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx", token=False))


@cache
def _embedding(text):
    encoded = _tokenizer("Xenova/all-MiniLM-L6-v2")
    encoded.no_padding()
    encoded.enable_truncation(256)
    ids = np.array([encoded.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    vector = _embedder().run(None, inputs)[0][0].mean(axis=0)
    return vector / np.linalg.norm(vector)


class Stage(Site):
    """`script` maps a request's body and its text to a reply: text, or a list of tool calls."""

    def __init__(self, cases, script, *, is_timed=True):
        super().__init__()
        self.cases = [case | {"url": f"{self.url}/{case['page']}"} for case in cases]
        self.prompts, self.prompt_tokens, self.output_tokens = [], [], 0
        self._script, self._pace = script, float(is_timed)
        self.pages |= {f"/{case['page']}": self._page for case in cases}
        self.pages |= {"/v1/chat/completions": self._complete, "/v1/embeddings": self._embed}
        self.pages |= dict.fromkeys(("/search", "/"), self._search)

    @property
    def question(self):
        return "\n".join(
            ["Answer each question from its page.", *(f"- {case['question']} {case['url']}" for case in self.cases)]
        )

    def _wait(self, since, seconds):
        time.sleep(max(since + seconds * self._pace - time.monotonic(), 0))

    def _page(self, request):
        self._wait(time.monotonic(), PAGE_SECONDS)
        manual, _, name = request.path[1:].partition("/")
        return Response((MANUALS[manual] / name).read_bytes(), headers={"content-type": "text/html; charset=utf-8"})

    def _search(self, request):
        """It is perfect, and takes no time. A longer snippet would keep gpt-researcher from reading the page."""
        found = [case for case in self.cases if case["question"] == request.query.get("q")]
        return {"results": [{"url": case["url"], "title": case["page"], "content": "A manual page."} for case in found]}

    def _embed(self, request):
        began, texts = time.monotonic(), request.body["input"]
        vectors = [_embedding(text) for text in ([texts] if isinstance(texts, str) else texts)]
        is_packed = request.body.get("encoding_format") == "base64"
        data = [base64.b64encode(vector.tobytes()).decode() if is_packed else vector.tolist() for vector in vectors]
        self._wait(began, REQUEST_SECONDS)
        return {"data": [{"index": index, "embedding": each} for index, each in enumerate(data)], "model": "minilm"}

    def _complete(self, request):
        began, body = time.monotonic(), request.body
        prompt = "\n\n".join(map(_text_of, body["messages"]))
        schemas = [json.dumps(body[key]) for key in ("tools", "response_format") if body.get(key)]
        reply = self._script(self.cases, body, prompt)
        read, written = (
            tokens("\n".join([prompt, *schemas])),
            tokens(reply if isinstance(reply, str) else json.dumps([call["function"] for call in reply])),
        )
        self.prompts.append(prompt)
        self.prompt_tokens.append(read)
        self.output_tokens += written
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        first, writing = REQUEST_SECONDS + read / PROMPT_TOKENS_A_SECOND, written / OUTPUT_TOKENS_A_SECOND
        if not body.get("stream"):
            self._wait(began, first + writing)
            message = {"role": "assistant", "content" if isinstance(reply, str) else "tool_calls": reply}
            return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}

        def chunks():
            for start in range(0, len(reply), 16):
                self._wait(began, first + writing * min(start + 16, len(reply)) / len(reply))
                yield event({"role": "assistant", "content": reply[start : start + 16]})
            yield event(finish="stop") + event(usage=usage) + "data: [DONE]\n\n"

        response = stream()
        response.body = chunks()
        return response


def _text_of(message):
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
    return text + (json.dumps(message["tool_calls"]) if message.get("tool_calls") else "")
