"""The one handle that front ends hold. It is quick to import; the engine loads with the first question."""

import asyncio
import importlib
from datetime import datetime
from typing import TYPE_CHECKING

from agent.errors import CitewalkError, UsageError
from agent.events import Asked, Finished, Listener
from agent.journal import Journal, read_events
from agent.log import Log
from agent.settings import Settings, sessions_folder
from agent.state import State, fold_all
from agent.text import clean, one_line
from agent.threads import in_thread

if TYPE_CHECKING:
    from agent.workbench import Workbench

LONGEST_QUESTION = 20_000


class Session:
    def __init__(self, settings: Settings, session_id: str | None = None, workbench: "Workbench | None" = None) -> None:
        """Sessions with the same settings may share a `workbench`, and so one loaded model."""
        self.settings = settings
        folder = sessions_folder()
        self.journal = Journal.existing(folder, session_id) if session_id else Journal.new(folder)
        try:
            state = fold_all(read_events(self.journal.path)) if session_id else State()
        except CitewalkError:
            self.journal.close()
            raise
        self._log = Log(state, self.journal.append)
        self._workbench = workbench

    @property
    def id(self) -> str:
        return self.journal.path.stem

    @property
    def state(self) -> State:
        return self._log.state

    @property
    def seconds(self) -> float:
        return self._log.seconds

    @property
    def is_unfinished(self) -> bool:
        return bool(self.state.turns) and self.state.turn.status in (None, "stopped", "failed")

    def listen(self, listener: Listener) -> None:
        self._log.listeners.append(listener)

    async def warm_up(self) -> "Workbench":
        """Load the engine and check the settings. It downloads nothing."""
        if not self._workbench:
            module = await in_thread(importlib.import_module, "agent.workbench")
            self._workbench = self._workbench or module.Workbench(self.settings)
        assert self._workbench
        return self._workbench

    async def ask(self, question: str) -> None:
        """Research a question to its end. Cancel the task to stop it. A failure is recorded, then raised."""
        if not (question := clean(question).strip()):
            raise UsageError("The question is empty.")
        if len(question) > LONGEST_QUESTION:
            raise UsageError(
                f"The question is over {LONGEST_QUESTION:,} characters. Put long text in a file, and use --docs."
            )
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        self._log.emit(Asked(question, now, self.settings.limits))
        await self.resume()

    async def resume(self) -> None:
        """Carry on with the last question. Its finished steps are not run again."""
        try:
            await (await self.warm_up()).research(self._log)
        except asyncio.CancelledError:
            self._record(Finished("stopped"))
            raise
        except CitewalkError as error:
            self._record(Finished("failed", one_line(str(error))))
            raise
        except Exception as error:
            cause = one_line(f"{type(error).__name__}: {error}")[:200]
            message = f"citewalk hit a fault of its own ({cause}). Please report it."
            self._record(Finished("failed", message))
            raise CitewalkError(message) from error

    async def close(self) -> None:
        try:
            if self._workbench:
                await self._workbench.close()
        finally:
            self.journal.close()

    def _record(self, ending: Finished) -> None:
        try:
            self._log.emit(ending)
        except CitewalkError:  # The disk is full, and the user must still be told.
            self._log.apply(ending)
