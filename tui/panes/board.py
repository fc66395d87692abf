"""The panes together. Whatever state it is given, it shows."""

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from agent.events import Draft
from agent.records import Limits
from agent.state import State
from tui.panes.answer import AnswerPane
from tui.panes.budget import BudgetPane
from tui.panes.plan import PlanPane
from tui.panes.steps import StepsPane


class Board(Vertical):
    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.plan = PlanPane()
        self.steps = StepsPane()
        self.budget = BudgetPane(limits)
        self.answer = AnswerPane()

    def compose(self) -> ComposeResult:
        yield Horizontal(self.plan, self.steps, self.budget, id="panes")
        yield self.answer

    def show(self, state: State, seconds: float, draft: Draft | None = None) -> None:
        turn = state.turn if state.turns else None
        self.plan.show(turn)
        self.steps.show(turn, state.passages)
        self.budget.show(turn, seconds, draft.tokens if draft else 0)
        self.answer.show(state, draft.sentence if draft else "")
