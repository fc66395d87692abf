"""Cutting streamed Markdown into pieces that can be checked: sentences, table rows, headings and lines of code."""

import re
from collections.abc import Iterator
from typing import Literal

from agent.reading.sentences import sentence_ends
from agent.records import Record

_LEAD = re.compile(r"(?:(?:\A|\s*\n)[ \t]*(?:>[ \t]*)*(?:(?:[-*+•]|\*{0,2}\d{1,3}[.)])[ \t]+)?)?[ \t]*")
_FENCE = re.compile(r"(`{3,}(?!.*`)|~{3,})")
_HEADING = re.compile(r"#{1,6} ")


class Piece(Record, frozen=True):
    lead: str
    """The space, quote marks and list marker before it."""
    text: str
    kind: Literal["sentence", "row", "heading", "code"]


class Splitter:
    def __init__(self) -> None:
        self.taken = ""
        self._fence = ""
        self._last_start = ""
        """What the last line was. Indentation means code, except under a list item."""

    def pieces(self, text: str, *, is_whole: bool) -> Iterator[Piece]:
        """`text` is the reply so far. Yields each piece once, as soon as it is certain to be complete."""
        while piece := self._next(text, is_whole):
            self.taken += piece.lead + piece.text
            if "\n" in piece.lead or self.taken == piece.lead + piece.text:
                is_item = piece.lead.strip() or (piece.lead.endswith(" ") and self._last_start == "item")
                self._last_start = "item" if is_item else piece.kind
            yield piece

    def _next(self, text: str, is_whole: bool) -> Piece | None:
        lead = _LEAD.match(text, len(self.taken))
        assert lead
        line, newline, _ = text[lead.end() :].partition("\n")
        is_ended, starts_line = bool(newline) or is_whole, not self.taken or "\n" in lead[0]
        if not line:
            return Piece(lead[0], "", "code") if newline and lead[0] else None
        fence = _FENCE.match(line) if starts_line else None
        if fence or self._fence:
            if not is_ended:
                return None
            closes = fence and self._fence and line.strip().startswith(self._fence) and not line.strip("`~ ")
            self._fence = "" if closes else self._fence or (fence[0] if fence else "")
            return Piece(lead[0], line, "code")
        if starts_line:
            is_indented = bool(re.search(r"(?:\A|\n)(?: {4,}|\t)$", lead[0]))
            if is_indented and (self._last_start == "code" or ("\n\n" in lead[0] and self._last_start != "item")):
                return Piece(lead[0], line, "code") if is_ended else None
        if starts_line and (line.startswith("|") or _HEADING.match(line)):
            return Piece(lead[0], line, "row" if line.startswith("|") else "heading") if is_ended else None
        end = next((end for end in sentence_ends(line) if _is_closed(line[:end])), len(line) if is_ended else 0)
        return Piece(lead[0], line[:end].rstrip() or line, "sentence") if end else None


def _is_closed(sentence: str) -> bool:
    """A full stop within a quotation, code or bold type does not end the piece."""
    paired = all(sentence.count(mark) % 2 == 0 for mark in ('"', "`", "**"))
    return paired and sentence.count("“") <= sentence.count("”") + sentence.count("„")
