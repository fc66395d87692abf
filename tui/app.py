"""The Textual app."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from agent.session import Session
from themes import STYLESHEET
from tui.screens.research import ResearchScreen


class Citewalk(App[None]):
    TITLE = "citewalk"
    CSS_PATH = STYLESHEET
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "quit", "Quit", priority=True, id="quit")]

    def __init__(self, session: Session, question: str = "") -> None:
        super().__init__()
        self._first_screen = ResearchScreen(session, question)

    def get_default_screen(self) -> Screen[None]:
        return self._first_screen

    def _fatal_error(self) -> None:
        """Textual's own crash screen prints local variables, and one might hold a key."""
        from rich.traceback import Traceback

        self.panic(Traceback(show_locals=False, max_frames=12))
