"""Speech to text with faster-whisper, on a window that fits the speech instead of its fixed 30 seconds."""

import math
import threading
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_compression_ratio, get_suppressed_tokens

from agent.errors import CitewalkError, UsageError
from agent.models import catalogue, store
from agent.records import Record
from agent.text import one_line
from agent.threads import Watcher
from voice.audio.samples import RATE, Samples, silence

_FEATURES_A_SECOND = 100
_SHORTEST_WINDOW, _LONGEST_WINDOW = 15, 30
"""In seconds. On a shorter one Whisper begins to repeat itself."""
_BEAMS = 2
_TOKENS_A_SECOND = 12
_LOOPING = 2.4
"""Whisper's own threshold for how well a text may compress."""
_NO_SPEECH = 0.6
_SURE_LOG_PROBABILITY = -0.5
_LOYALTY = 20
"""A word or two say little of their language, so another must be this much likelier than the last one."""


class Transcript(Record, frozen=True):
    text: str
    language: str


class Recogniser:
    def __init__(self, name: str, language: str, watcher: Watcher) -> None:
        folder = _folder(name, watcher)
        try:
            threads = min(catalogue.physical_cores(), 4)
            self._whisper = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
        except Exception as error:  # Its libraries each raise their own kinds.
            raise CitewalkError(f"The recogniser in {folder} could not be loaded: {one_line(str(error))}") from error
        known = self._whisper.supported_languages
        self._detects = language == "auto" and len(known) > 1
        self.language = "en" if language == "auto" else language.lower().replace("_", "-").partition("-")[0]
        if self.language not in known:
            raise UsageError(f"--language must be auto or one of {', '.join(known)}, not {language!r}.")
        self._one_at_a_time = threading.Lock()
        self.transcribe(silence(RATE))  # The first call is slow.

    def transcribe(self, sound: Samples, abandoned: threading.Event | None = None) -> Transcript:
        """Sound without speech gives no text. Nor does work that is `abandoned`, which makes way for the next."""
        abandoned = abandoned or threading.Event()
        with self._one_at_a_time:
            encoded = None if abandoned.is_set() else self._encoded(sound)
            if abandoned.is_set():
                return Transcript("", self.language)
            language = self._language_of(encoded)
            if text := one_line(self._decoded(encoded, sound, language)):
                self.language = language
            return Transcript(text, language)

    def _encoded(self, sound: Samples) -> object:
        seconds = min(max(math.ceil(len(sound) / RATE) + 2, _SHORTEST_WINDOW), _LONGEST_WINDOW)
        features = self._whisper.feature_extractor(np.pad(sound, (0, seconds * RATE - len(sound))))
        return self._whisper.encode(features[:, : seconds * _FEATURES_A_SECOND])

    def _language_of(self, encoded: object) -> str:
        if not self._detects:
            return self.language
        odds = {token.strip("<|>"): odds for token, odds in self._whisper.model.detect_language(encoded)[0]}
        odds[self.language] *= _LOYALTY
        return str(max(odds, key=odds.__getitem__))

    def _decoded(self, encoded: object, sound: Samples, language: str) -> str:
        whisper = self._whisper
        tokenizer = Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, "transcribe", language)
        most_tokens = min(int(len(sound) / RATE * _TOKENS_A_SECOND) + 8, 220)
        (result,) = whisper.model.generate(
            encoded,
            [[*tokenizer.sot_sequence, tokenizer.no_timestamps]],
            beam_size=_BEAMS,
            max_length=2 * most_tokens,  # It writes at most half of this.
            suppress_tokens=get_suppressed_tokens(tokenizer, [-1]),
            return_scores=True,
            return_no_speech_prob=True,
        )
        if result.no_speech_prob > _NO_SPEECH and result.scores[0] < _SURE_LOG_PROBABILITY:
            return ""
        tokens = result.sequences_ids[0]
        text: str = tokenizer.decode(tokens)
        if len(tokens) < most_tokens - 1 and get_compression_ratio(text) < _LOOPING:
            return text
        segments, _ = whisper.transcribe(sound, language, temperature=0, condition_on_previous_text=False)
        return "".join(segment.text for segment in segments if segment.compression_ratio < _LOOPING)


def _folder(name: str, watcher: Watcher) -> Path:
    if name in catalogue.RECOGNISERS:
        path = store.obtain(catalogue.recogniser(name), watcher)
        return path if path.is_dir() else path.parent
    # Without its tokenizer, faster-whisper would go to the hub for one.
    if all((Path(name).expanduser() / file).is_file() for file in ("model.bin", "tokenizer.json")):
        return Path(name).expanduser()
    sizes = ", ".join(catalogue.RECOGNISERS)
    raise UsageError(f"--recogniser must be {sizes}, or a folder with model.bin and tokenizer.json, not {name!r}.")
