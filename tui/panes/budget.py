"""The Budget pane: what the question has spent, against its limits."""

from textual.strip import Strip

from agent.records import Limit, Limits
from agent.state import Turn
from tui import wording
from tui.panes.page import Page

_NEARLY_SPENT = 0.8


class BudgetPane(Page):
    def __init__(self, limits: Limits) -> None:
        super().__init__("Budget", id="budget")
        self._turn = self._before_any = Turn("", "", limits)
        self._seconds = 0.0
        self._streaming_tokens = 0

    def show(self, turn: Turn | None, seconds: float, streaming_tokens: int) -> None:
        self._turn, self._seconds, self._streaming_tokens = turn or self._before_any, seconds, streaming_tokens
        self.redraw()

    def lines(self, width: int) -> list[Strip]:
        turn = self._turn
        limits, usage = turn.limits, turn.usage
        tokens = usage.tokens + self._streaming_tokens
        steps = len(turn.observed) + sum(step.status == "running" for step in turn.steps)
        about = "~" if usage.estimated or self._streaming_tokens else ""
        figures = f"{about}{wording.thousands(tokens)}/{wording.thousands(limits.tokens)}"
        lines = self._gauge(width, "Tokens", "tokens", figures, tokens / limits.tokens)
        lines += self._gauge(width, "Steps", "steps", f"{steps}/{limits.steps}", steps / limits.steps)
        figures = f"{wording.duration(self._seconds)}/{wording.duration(limits.seconds)}"
        lines += self._gauge(width, "Time", "seconds", figures, self._seconds / limits.seconds)
        cost = "unknown" if usage.cost is None else f"~{wording.dollars(usage.cost)}"
        if limits.cost:
            figures = f"{wording.dollars(usage.cost or 0)}/{wording.dollars(limits.cost)}"
            lines += self._gauge(width, "Cost", "cost", figures, (usage.cost or 0) / limits.cost)
        elif turn.calls:
            lines.append(self._figure(width, "Cost", "runs here" if (turn.model or "").startswith("local:") else cost))
        return lines

    def _gauge(self, width: int, name: str, limit: Limit, figures: str, share: float) -> list[Strip]:
        is_reached = self._turn.limit == limit
        drawn = wording.bar(share, width).replace("█", "━").replace("░", "─")
        filled = drawn.rstrip("─")
        tone = "failed" if is_reached else "warning" if share > _NEARLY_SPENT else "accent"
        gauge = self.one_row(width, self.text(filled, tone), self.text(drawn[len(filled) :], "muted"))  # type: ignore[arg-type]
        return [self._figure(width, name + "!" * is_reached, figures), gauge]

    def _figure(self, width: int, name: str, figures: str) -> Strip:
        return self.one_row(
            width, self.text(f"{name} "), self.text(figures.rjust(width - len(name) - 1), "plain", "bold")
        )
