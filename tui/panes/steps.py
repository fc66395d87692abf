"""The Steps pane: each call as it starts, then the beginning of what it brought back."""

from bisect import bisect_right
from itertools import accumulate

from textual.strip import Strip

from agent import events
from agent.records import Passage
from agent.state import Turn
from tui.entries import Entry, entries_of, headline, preview
from tui.panes.page import Page

_PREVIEW_ROWS = 2


class StepsPane(Page):
    """Only the rows in view are drawn, so a log of any length costs the same."""

    follows_end = True

    def __init__(self) -> None:
        super().__init__("Steps", id="steps")
        self._turn: Turn | None = None
        self._entries: list[Entry] = []
        self._passages: dict[int, Passage] = {}
        self._first_rows = [0]

    def show(self, turn: Turn | None, passages: dict[int, Passage]) -> None:
        self._passages = passages
        if turn is not self._turn:
            self._turn, self._entries = turn, entries_of(turn) if turn else []
            self.redraw()

    def redraw(self) -> None:
        self._first_rows = [0, *accumulate(map(_height, self._entries))]
        self.set_height(self._first_rows[-1])

    def line_at(self, row: int) -> Strip:
        index = bisect_right(self._first_rows, row) - 1
        if not self._turn or index >= len(self._entries):
            hint = "Each tool call appears here." if not row else ""
            return self.one_row(self.text_width, self.text(hint, "muted"))
        rows = self._rows(self._turn, self._entries[index], self.text_width)
        return rows[within] if (within := row - self._first_rows[index]) < len(rows) else Strip([])

    def _rows(self, turn: Turn, entry: Entry, width: int) -> list[Strip]:
        tone, line = headline(turn, entry)
        if isinstance(entry.event, events.Noticed):
            return self.wrapped(self.text(line[2:], tone), width, self.text(line[:2], tone))
        timing = self.text(f" {entry.seconds:.1f}s" if entry.seconds is not None else "", "muted")
        title = self.text(line[: 2 * width], tone, "bold" if isinstance(entry.event, events.StepStarted) else "")
        title.truncate(max(width - timing.cell_len, 1), overflow="ellipsis", pad=True)
        rows = [self.one_row(width, title, timing)]
        if isinstance(entry.outcome, events.StepObserved):
            rows += self.wrapped(self.text(preview(entry.outcome.observation, self._passages)), width, self.text("  "))
        return rows


def _height(entry: Entry) -> int:
    if isinstance(entry.outcome, events.StepObserved):
        return 1 + _PREVIEW_ROWS
    return 2 if isinstance(entry.event, events.Noticed) else 1
