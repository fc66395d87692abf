from importlib.util import find_spec

import pytest

from tests.support.audio import audio_rig
from tests.support.system import require, require_program


@pytest.fixture(autouse=True)
def voice_extra():
    require(find_spec("piper"), "the voice extra")


@pytest.fixture
def rig(monkeypatch):
    require_program("pulseaudio")
    with audio_rig() as rig:
        for name, value in rig.environment.items():
            monkeypatch.setenv(name, value)
        yield rig
