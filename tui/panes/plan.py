"""The Plan pane: each step's status, under the revision that added it."""

from textual.strip import Strip

from agent.state import Step, Turn
from agent.text import clip
from tui.entries import tone_of
from tui.panes.page import Page
from tui.wording import glyph


class PlanPane(Page):
    follows_end = True

    def __init__(self) -> None:
        super().__init__("Plan", id="plan")
        self._steps: tuple[Step, ...] = ()
        self._placeholder = ""
        self._drawn: dict[tuple[Step, int], list[Strip]] = {}

    def show(self, turn: Turn | None) -> None:
        steps = turn.steps if turn else ()
        placeholder = (
            "The plan appears here." if not turn else "No steps." if turn.status or turn.revision else "Planning…"
        )
        if (steps, placeholder) != (self._steps, self._placeholder):
            self._steps, self._placeholder = steps, placeholder
            self.set_subtitle(f"revision {turn.revision}" if turn and turn.revision > 1 else "")
            self.redraw()

    def notify_style_update(self) -> None:
        self._drawn = {}
        super().notify_style_update()

    def lines(self, width: int) -> list[Strip]:
        self._drawn = {(step, width): self._drawn.get((step, width)) or self._step(step, width) for step in self._steps}
        lines, revision = [], 1
        for step in self._steps:
            if step.revision > revision:
                revision = step.revision
                lines.append(self.one_row(width, self.text(f"↻ revision {revision} ".ljust(width, "─"), "accent")))
            lines += self._drawn[step, width]
        return lines or self.wrapped(self.text(self._placeholder, "muted"), width)

    def _step(self, step: Step, width: int) -> list[Strip]:
        call, status = step.call, step.status
        lead = self.text(f"{glyph(step)} {call.number} ", tone_of(step), "bold")
        is_faded = tone_of(step) == "muted"
        goal = self.text(
            clip(call.goal, 400), "muted" if is_faded else "plain", "strike" if status == "dropped" else ""
        )
        if status in ("waiting", "dropped", "skipped") or call.retries:
            retried = f"retries {', '.join(map(str, call.retries))}"
            goal = (
                self.text("").append_text(goal).append_text(self.text(f" ({status if is_faded else retried})", "muted"))
            )
        lines = self.wrapped(goal, width, lead)
        if step.note and step.note.text:
            lines += self.wrapped(
                self.text(clip(step.note.text, 500), "muted", "italic"), width, self.text(" " * lead.cell_len)
            )
        return lines
