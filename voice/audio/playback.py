"""The sound that waits to be played, and how far it has got. The speaker's own thread empties it."""

import threading
import time
from collections import deque
from dataclasses import dataclass

import numpy as np

from voice.audio.samples import Samples

_REWIND_SECONDS = 0.3
"""After a pause the broken word is said again."""


@dataclass(eq=False)
class Clip:
    samples: Samples
    played: int = 0
    began: float | None = None
    """By `time.monotonic`."""

    @property
    def share_played(self) -> float:
        return self.played / len(self.samples)


class Playback:
    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.is_paused = False
        self._clips: deque[Clip] = deque()
        self._lock = threading.Lock()

    @property
    def is_sounding(self) -> bool:
        return bool(self._clips) and not self.is_paused

    def add(self, clip: Clip) -> None:
        self._clips.append(clip)

    def drop(self, clip: Clip) -> None:
        with self._lock:
            if clip in self._clips:
                self._clips.remove(clip)

    def resume(self) -> None:
        with self._lock:
            if self.is_paused and self._clips:
                self._clips[0].played = max(self._clips[0].played - int(_REWIND_SECONDS * self.rate), 0)
            self.is_paused = False

    def take(self, length: int) -> Samples:
        block, filled = np.zeros(length, np.float32), 0
        with self._lock:
            while filled < length and self.is_sounding:
                clip = self._clips[0]
                part = clip.samples[clip.played : clip.played + length - filled]
                block[filled : filled + len(part)] = part
                filled += len(part)
                clip.played += len(part)
                clip.began = clip.began or time.monotonic()
                if clip.played == len(clip.samples):
                    self._clips.popleft()
        return block
