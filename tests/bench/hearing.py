"""Word errors of voice mode's whole listening path, beside stock `transcribe()` on the same model."""

import argparse
import asyncio
from collections import Counter
from pathlib import Path

import av
import numpy as np
from rapidfuzz.distance import Levenshtein

from tests.support.quiet import Quiet
from tests.support.speech import stock_whisper, words
from voice.audio.devices import Frame
from voice.audio.samples import FRAME, RATE, Resampler, silence
from voice.listening.ear import Ear
from voice.listening.recogniser import Recogniser


def clips(data):
    for path in sorted(data.glob("fleurs/*.ogg")):
        yield path.name.split("-")[1], path, path.with_suffix(".txt").read_text()
    for listing in sorted(data.glob("librispeech/*.trans.txt")):
        for name, _, text in (line.partition(" ") for line in listing.read_text().splitlines()):
            yield "en", listing.with_name(f"{name}.flac"), text


def decoded(path):
    with av.open(path) as file:
        frames, floats = list(file.decode(audio=0)), av.AudioResampler("flt", "mono")
    sound = np.concatenate([part.to_ndarray()[0] for frame in frames for part in floats.resample(frame)])
    return Resampler(frames[0].sample_rate, RATE)(sound)


async def heard(recogniser, sound):
    """Transcribed at the last pause, as the app would."""
    ear, sound, kept = Ear(recogniser, by_tap=False), np.pad(sound, (RATE, RATE)), 0
    for frame in sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME):
        if ear.feed(Frame(frame, silence(FRAME), 0), over_playback=False) == "paused":
            kept = len(ear.turns.utterance.frames)
    if kept:
        del ear.turns.utterance.frames[kept:]
    transcript = await ear.transcript()
    ear.close_turn()
    return transcript.text


def main(argv):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    recogniser, total, errors = Recogniser("base", "auto", Quiet()), Counter(), Counter()
    for language, path, text in clips(parser.parse_args(argv).data):
        sound, said = decoded(path), words(text).split()
        stock = " ".join(segment.text for segment in stock_whisper().transcribe(sound)[0])
        for group in (language, "all"):
            total[group] += len(said)
        for name, transcript in (("citewalk", asyncio.run(heard(recogniser, sound))), ("stock", stock)):
            for group in (language, "all"):
                errors[name, group] += Levenshtein.distance(said, words(transcript).split())
    for group, count in sorted(total.items()):
        print(
            f"{group}: {count} words, citewalk {errors['citewalk', group] / count:.1%}, stock {errors['stock', group] / count:.1%}"
        )
