"""A throwaway MediaWiki from Debian's package, on loopback."""

import os
import secrets
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.system import require, require_program, wait_until

INSTALLED = Path("/usr/share/mediawiki")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def mediawiki(folder, pages):
    """`pages` maps titles to wikitext. Yields the API's address."""
    require_program("php")
    require(INSTALLED.is_dir(), "Debian's mediawiki and php-sqlite3")
    port, settings = free_port(), folder / "LocalSettings.php"
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *arguments):
        subprocess.run(
            ["php", INSTALLED / "maintenance" / script, *arguments], env=environment, check=True, capture_output=True
        )

    place = [f"--dbpath={folder}", f"--confpath={folder}", f"--server=http://127.0.0.1:{port}", "--scriptpath="]
    maintain(
        "install.php", "--dbtype=sqlite", *place, f"--pass={secrets.token_hex()}", "--extensions=Cite", "Wiki", "Admin"
    )
    settings.write_text(settings.read_text() + "$wgPingback = $wgUseInstantCommons = false;\n")
    for title, text in pages.items():
        (folder / f"{title}.txt").write_text(text, encoding="utf-8")
    maintain("importTextFiles.php", *folder.glob("*.txt"))
    with subprocess.Popen(
        ["php", "-S", f"127.0.0.1:{port}", "-t", INSTALLED], env=environment, stderr=subprocess.DEVNULL
    ) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}/api.php"
        finally:
            server.terminate()
