"""Telling an echo from a person who merely speaks at the same time."""

import numpy as np

from tests.support.speech import spoken

REPLY = "The plan is on screen. Say go ahead, or tell me what to change."


def finds_echo(heard, played):
    from voice.audio.echo import EchoDetector

    detector = EchoDetector()
    for start in range(0, len(played) - 512, 512):
        detector.feed(heard[start : start + 512], played[start : start + 512])
        if detector.has_echo:
            return True
    return False


def test_an_interruption_on_headphones_is_never_taken_for_an_echo():
    random, reply = np.random.default_rng(0), spoken(REPLY, "en_US-ljspeech-medium")
    for text in ["Ahem.", "Yes, go ahead please.", "Stop."] * 60:
        at, start, person = random.integers(2_000, 14_000), random.integers(20_000), spoken(text)[:16_000]
        heard, played = np.zeros((2, 30_000), "f4")
        played[1_000 : at + 2_800], heard[at : at + len(person)] = reply[start : start + at + 1_800], person
        assert not finds_echo(heard, played)


def test_a_faint_late_echo_in_a_live_room_is_found_within_a_second():
    random, played = np.random.default_rng(0), spoken(REPLY, "en_US-ljspeech-medium")[:16_000]
    tail = random.normal(size=4_000) * np.exp(-np.arange(4_000) / 700)
    room = np.concatenate([np.zeros(4_000), [1], tail / np.linalg.norm(tail)])
    heard = 0.05 * np.convolve(played, room)[:16_000] + random.normal(size=16_000) * 3e-4
    assert finds_echo(heard.astype("f4"), played)
