"""Running a session's questions in the background of a screen, one at a time."""

import asyncio
from collections.abc import Callable, Coroutine

from agent.errors import CitewalkError
from agent.events import Draft, Noticed, Progress, Update, Wrote
from agent.session import Session


class Runner:
    def __init__(self, session: Session, on_change: Callable[[], None], on_refusal: Callable[[str, str], None]) -> None:
        """`on_refusal` gets the reason and the question, when one never became a turn where its error would show."""
        self.session = session
        self.progress: Progress | None = None
        self.draft: Draft | None = None
        self._on_change = on_change
        self._on_refusal = on_refusal
        self._task: asyncio.Task[None] | None = None
        self._queued: list[str] = []
        session.listen(self._heard)

    @property
    def is_running(self) -> bool:
        return self._task is not None

    @property
    def can_steer(self) -> bool:
        """Whether a replan is still to come."""
        turns = self.session.state.turns
        is_open = self.is_running and bool(turns) and not turns[-1].status
        return is_open and turns[-1].calling != "answer" and not turns[-1].limit and turns[-1].pace != "answer_now"

    def ask(self, question: str) -> None:
        """During a run, it waits its turn."""
        if self.is_running:
            self._queued.append(question)
        else:
            self._start(self._ask(question))

    def resume(self) -> None:
        if not self.is_running:
            self._start(self.session.resume())

    def stop(self) -> None:
        if self._queued:
            self._on_refusal("Stopped before your next question.", "\n".join(self._queued))
            self._queued.clear()
        if self._task:
            self._task.cancel()

    async def close(self) -> None:
        self._queued.clear()
        self._on_change, self.session.is_closing = lambda: None, True
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        await self.session.close()

    async def _ask(self, question: str) -> None:
        asked = len(self.session.state.turns)
        try:
            await self.session.ask(question)
        except CitewalkError as error:
            if len(self.session.state.turns) == asked:
                self._on_refusal(str(error), question)

    def _start(self, run: Coroutine[None, None, None]) -> None:
        self._task = asyncio.create_task(run)
        self._task.add_done_callback(self._ended)
        self._on_change()

    def _ended(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            task.exception()  # The session has recorded it, and the panes show it.
        self._task = None
        if self._queued:
            self.ask(self._queued.pop(0))
        self._on_change()

    def _heard(self, update: Update) -> None:
        if isinstance(update, Progress):
            self.progress = update
        elif isinstance(update, Draft):
            self.draft = update
        elif not isinstance(update, Noticed | Wrote):
            self.progress = self.draft = None
        self._on_change()
