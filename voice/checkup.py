"""The audio check of `citewalk doctor`. It downloads nothing, and listens for half a second."""

from contextlib import aclosing

from agent.checkup import Check
from agent.errors import CitewalkError
from agent.settings import Settings
from voice.mode import NotInstalledError, import_parts

_FRAMES = 15


async def check_audio(settings: Settings) -> Check:
    try:
        return Check("audio", True, await _devices(settings))
    except CitewalkError as error:
        is_harmless = isinstance(error, NotInstalledError) and not settings.voice
        return Check("audio", is_harmless, str(error))


async def _devices(settings: Settings) -> str:
    await import_parts()
    from voice.audio.devices import listed
    from voice.conversation import opened_devices

    async with opened_devices(settings) as devices, aclosing(devices.frames()) as frames:
        is_silent = not any([(await anext(frames)).heard.any() for _ in range(_FRAMES)])
    warning = " The microphone gave pure silence: if it is not muted, let this terminal use it." * is_silent
    return f"Microphones: {listed('input')}. Speakers: {listed('output')}.{warning}"
