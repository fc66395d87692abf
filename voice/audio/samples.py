"""Mono sound as arrays, and changing its rate."""

import av
import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
RATE = 16_000
"""Of everything that is listened to."""
FRAME = 512
"""The samples that the voice detector takes at a time."""
FRAME_SECONDS = FRAME / RATE


def silence(length: int = 0) -> Samples:
    return np.zeros(length, np.float32)


def loudness(samples: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))


class Resampler:
    """For a stream: it carries its filter from one block to the next."""

    def __init__(self, source_rate: int, target_rate: int) -> None:
        self._source_rate = source_rate
        # Its threads would stay until the garbage collector came by.
        self._filter = av.AudioResampler("flt", "mono", target_rate, threads=1)

    def __call__(self, block: Samples) -> Samples:
        frame = av.AudioFrame.from_ndarray(block[None], format="flt", layout="mono")
        frame.sample_rate = self._source_rate
        return np.concatenate([silence(), *(part.to_ndarray()[0] for part in self._filter.resample(frame))])
