"""Voice mode's switch, which is all that a front end holds. Whatever fails in it, typing goes on."""

import asyncio
import importlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agent.errors import CitewalkError
from agent.events import Progress
from agent.runner import Runner
from agent.text import one_line
from agent.threads import in_thread, watched
from voice.status import VoiceStatus

if TYPE_CHECKING:
    from voice.conversation import Models
    from voice.dialogue import Dialogue


class NotInstalledError(CitewalkError):
    """The extra is optional, so its absence is a fault only to someone who wants voice."""


async def import_parts() -> None:
    try:
        await in_thread(importlib.import_module, "voice.conversation")
    except ImportError as error:
        raise NotInstalledError(
            f"Voice needs its extra ({one_line(str(error))}). In citewalk's folder, run: "
            'uv run --extra voice citewalk, or: pip install ".[voice]"'
        ) from error
    except OSError as error:
        fix = "sudo apt install libportaudio2" if sys.platform == "linux" else "reinstall sounddevice"
        raise CitewalkError(f"Voice needs the PortAudio library ({one_line(str(error))}). To get it: {fix}") from error


class VoiceMode:
    def __init__(self, on_change: Callable[[], None], on_problem: Callable[[str], None]) -> None:
        self.status: VoiceStatus | None = None
        """None while it is off."""
        self.dialogue: Dialogue | None = None
        """None until it listens."""
        self.notice = on_problem
        self._on_change = on_change
        self._models: Models | None = None
        self._task: asyncio.Task[None] | None = None

    def turn_on(self, runner: Runner, *, prepare_research: bool = True) -> None:
        self.turn_off()
        self._set(VoiceStatus("Starting"))
        self._task = asyncio.create_task(self._run(runner, self._task, prepare_research))

    def turn_off(self) -> None:
        if self._task and not self._task.cancelling():
            self._task.cancel()
        self.dialogue = None
        self._set(None)

    async def close(self) -> None:
        self._on_change = lambda: None
        self.turn_off()
        if self._task:
            await asyncio.wait([self._task])

    def show(self, update: Progress | None) -> None:
        if self.status:
            self._set(replace(self.status, progress=update))

    async def _run(self, runner: Runner, previous: asyncio.Task[None] | None, prepare_research: bool) -> None:
        if previous:  # It may still be closing the devices.
            await _outlast(previous)
        runner.session.is_aloud = True
        try:
            await self._converse(runner, prepare_research)
        except Exception as error:
            cause = f"Voice mode hit a fault of its own ({type(error).__name__}: {error}). Please report it."
            self.notice(str(error) if isinstance(error, CitewalkError) else cause)
            if self._task is asyncio.current_task():
                self.dialogue = None
                self._set(None)
        finally:
            runner.session.is_aloud = False

    async def _converse(self, runner: Runner, prepare_research: bool) -> None:
        await import_parts()
        from voice import conversation

        settings = runner.session.settings
        if not self._models:
            async with conversation.opened_devices(settings):  # A missing microphone is told before any download.
                pass
            self._models = await watched(partial(conversation.load_models, settings), self)
        self.show(None)
        warming = asyncio.create_task(self._prepare(runner) if prepare_research else asyncio.sleep(0))
        try:
            await conversation.converse(runner, self._models, self, self._follow)
        finally:
            warming.cancel()

    async def _prepare(self, runner: Runner) -> None:
        with suppress(CitewalkError):  # The first question meets it again, and shows it.
            await runner.session.prepare(self)
        self.show(None)

    def _follow(self, dialogue: "Dialogue") -> None:
        if self.status:
            self.dialogue, status = dialogue, dialogue.status
            self._set(replace(status, progress=None if status.activity == "Speaking" else self.status.progress))

    def _set(self, status: VoiceStatus | None) -> None:
        if status != self.status:
            self.status = status
            self._on_change()


async def _outlast(task: asyncio.Task[None]) -> None:
    """Wait for its end even when cancelled, so that quick toggles never have two sets of devices open."""
    try:
        await asyncio.wait([task])
    except asyncio.CancelledError:
        await asyncio.wait([task])
        raise
