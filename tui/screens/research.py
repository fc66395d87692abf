"""The main screen: ask a question, and watch it being researched."""

import asyncio
from contextlib import suppress
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Footer

from agent.errors import CitewalkError
from agent.events import Draft, Noticed, Progress, Update, Wrote
from agent.session import Session
from tui.panes.bars import StatusBar, TitleBar
from tui.panes.board import Board
from tui.panes.prompt import Prompt

_FRAME_SECONDS = 0.05
_CLOCK_SECONDS = 0.5


class ResearchScreen(Screen[None]):
    AUTO_FOCUS = "Prompt"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c", "stop", "Stop", priority=True, id="stop", key_display="esc")
    ]

    def __init__(self, session: Session, question: str) -> None:
        super().__init__()
        self.session = session
        self._first_question = question
        self._run: asyncio.Task[None] | None = None
        self._progress: Progress | None = None
        self._draft: Draft | None = None
        self._draw_due = False

    def compose(self) -> ComposeResult:
        yield TitleBar()
        yield Board(self.session.settings.limits)
        yield StatusBar()
        yield Prompt()
        yield Footer()

    def on_mount(self) -> None:
        self.session.listen(self._heard)
        self._clock = self.set_interval(_CLOCK_SECONDS, self._draw, pause=True)
        self._draw()
        self.call_after_refresh(self._begin)

    async def on_unmount(self) -> None:
        if self._run:
            self._run.cancel()
            await asyncio.wait([self._run])
        await self.session.close()

    def on_prompt_submitted(self, submitted: Prompt.Submitted) -> None:
        if self._run:
            self.query_one(Prompt).insert(submitted.text)
            self.notify("A question is being researched. Press esc to stop it.")
        else:
            self._start(submitted.text)

    def action_stop(self) -> None:
        if self._run:
            self._run.cancel()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "stop" or self._run is not None

    def _begin(self) -> None:
        if self._first_question:
            self._start(self._first_question)
        else:
            self.run_worker(self._warm_up())

    async def _warm_up(self) -> None:
        with suppress(CitewalkError):  # The first question meets it again, and shows it.
            await self.session.warm_up()

    def _start(self, question: str) -> None:
        self._run = asyncio.create_task(self._ask(question))
        self._run.add_done_callback(self._ended)
        self._clock.resume()
        self.refresh_bindings()

    async def _ask(self, question: str) -> None:
        asked = len(self.session.state.turns)
        try:
            await self.session.ask(question)
        except CitewalkError as error:
            if len(self.session.state.turns) == asked:  # It never became a turn, where the error would show.
                self.query_one(Prompt).insert(question)
                self.notify(str(error), severity="error", markup=False, timeout=15)

    def _ended(self, _: object) -> None:
        self._run = None
        self._clock.pause()
        self.refresh_bindings()

    def _heard(self, update: Update) -> None:
        if isinstance(update, Progress):
            self._progress = update
        elif isinstance(update, Draft):
            self._draft = update
        elif not isinstance(update, Noticed | Wrote):
            self._progress = self._draft = None
        # Updates may come by the thousand, so they are drawn together.
        if not self._draw_due and self.is_running:
            self._draw_due = True
            self.set_timer(_FRAME_SECONDS, self._draw)

    def _draw(self) -> None:
        self._draw_due = False
        state = self.session.state
        self.query_one(TitleBar).show(state, self.session.settings)
        self.query_one(Board).show(state, self.session.seconds, self._draft)
        self.query_one(StatusBar).show(state, self._progress)
