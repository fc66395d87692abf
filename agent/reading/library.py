"""Opening a page or file as a document. Recent ones are kept, so reading one again with another goal is free."""

import asyncio
import os
from collections import OrderedDict
from pathlib import Path
from urllib.parse import unquote, urlsplit

from agent.errors import StepError
from agent.reading.document import Document
from agent.reading.extract import extract, is_pdf
from agent.reading.web.fetch import Fetcher
from agent.records import Origin
from agent.threads import in_thread

_KEPT_BLOCKS = 200_000
_KEPT_SECONDS = 600
_LARGEST_FILE = 50_000_000
_LARGEST_PDF = 500_000_000


class Library:
    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher = fetcher
        self._recent: OrderedDict[str, tuple[Document, float]] = OrderedDict()
        self._opening: dict[str, asyncio.Lock] = {}

    async def page(self, address: str, title: str = "", date: str | None = None) -> Document:
        """`title` and `date` are what a search result said, for a page that does not say."""
        now = asyncio.get_running_loop().time()
        try:
            async with self._opening.setdefault(address, asyncio.Lock()):
                if address not in self._recent or now - self._recent[address][1] > _KEPT_SECONDS:
                    page = await self.fetcher.page(address)
                    name = unquote(urlsplit(page.address).path.rpartition("/")[2])
                    origin = Origin(page.address, title or name, date)
                    self.keep(address, await in_thread(extract, page.content, origin, page.media_type))
                return self._recent[address][0]
        finally:
            self._opening.pop(address, None)

    def keep(self, address: str, document: Document) -> None:
        self._recent.pop(address, None)
        while self._recent and sum(len(kept.blocks) for kept, _ in self._recent.values()) > _KEPT_BLOCKS:
            self._recent.popitem(last=False)
        self._recent[address] = (document, asyncio.get_running_loop().time())


def open_file(path: Path, short: str = "") -> Document:
    try:
        if not path.is_file():
            raise StepError("It is a folder, not a file." if path.is_dir() else "There is no such file.")
        with path.open("rb") as file:
            largest = _LARGEST_PDF if is_pdf(file.read(1_100)) else _LARGEST_FILE
            if os.fstat(file.fileno()).st_size > largest:
                raise StepError(f"It is larger than the limit of {largest // 10**6} MB.")
            file.seek(0)
            content = file.read()
    except OSError as error:
        raise StepError(f"It could not be opened: {error.strerror}.") from error
    return extract(content, Origin(str(path), path.name, short=short))
