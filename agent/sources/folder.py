"""The user's own files, given with `--docs`."""

import difflib
import os
from pathlib import Path

from agent.errors import CitewalkError, StepError
from agent.reading.bm25 import Wording
from agent.reading.document import Document
from agent.reading.library import open_file
from agent.sources.index import Index
from agent.sources.source import Hits, Query
from agent.text import clip, count, one_line
from agent.threads import Watcher, in_thread, watched

_NAMED_FILES = 8


class Folder:
    tool = "docs"

    def __init__(self, index: Index) -> None:
        self._index = index
        self._reported: dict[str, str] = {}
        self._by_file_name: dict[str, list[str]] = {}

    @property
    def size(self) -> int:
        return len(self._index.files)

    @property
    def description(self) -> str:
        files = list(self._index.files.values())
        places = ", ".join("/".join(root.parts[-2:]) for root in self._index.roots)
        held = ", ".join(files) if len(files) <= _NAMED_FILES else f"{count(len(files), 'file')} in {places}"
        return f"searches and reads the user's files ({clip(held, 300)}). Input: a query in words they would use."

    async def refresh(self, watcher: Watcher) -> None:
        problems = await watched(self._index.refresh, watcher)
        self._by_file_name.clear()
        listed = "; ".join(f"{name} ({why.rstrip('.')})" for name, why in list(problems.items())[:_NAMED_FILES])
        listed += f"; and {len(problems) - _NAMED_FILES} more" if len(problems) > _NAMED_FILES else ""
        if not self._index.files:
            places = ", ".join(map(str, self._index.roots))
            reason = listed or "hidden, git-ignored and binary files are skipped"
            raise CitewalkError(f"--docs {places} holds no file that can be read: {reason}.")
        if problems and problems != self._reported:
            watcher.notice(f"{count(len(problems), 'file')} could not be read: {listed}.")
        self._reported = problems

    async def search(self, query: Query, wanted: Wording) -> Hits:
        ranked = await in_thread(self._index.search, wanted)
        return Hits(ranked=ranked, subject=await in_thread(self._index.subject, wanted))

    def find(self, name: str) -> str | None:
        """Only what the index took can be opened, so a hidden or ignored file stays out of reach."""
        files = self._index.files
        ending = _as_typed(name).removeprefix("./")
        # The exact name first, then in any case. A short name beats the end of a longer path.
        for path in () if self._by_file_name else files:
            self._by_file_name.setdefault(_as_typed(path).rpartition("/")[2].casefold(), []).append(path)
        alike = self._by_file_name.get(ending.rpartition("/")[2].casefold(), [])
        for fold in (str, str.casefold):
            named = [path for path in alike if fold(_as_typed(files[path])) == fold(ending)]
            named = named or [path for path in alike if fold(f"/{_as_typed(path)}").endswith(fold(f"/{ending}"))]
            if len(named) == 1:
                return named[0]
        return real if "\0" not in name and (real := os.path.realpath(name)) in files else None

    async def open(self, name: str) -> Document:
        if path := self.find(name):
            return await in_thread(open_file, Path(path), self._index.files[path])
        alike = difflib.get_close_matches(name[-100:], list(self._index.files.values())[:2_000], n=3)
        advice = f"Similar names: {', '.join(alike)}." if alike else "Search them with docs."
        raise StepError(f"Refused: it is not one of the user's documents. {advice}")


def _as_typed(path: str) -> str:
    """As it reaches a model and comes back: composed, with single spaces, and with forward slashes."""
    return one_line(path).replace("\\", "/")
