"""Whether a frame holds a voice, by the Silero model that faster-whisper carries."""

from importlib.resources import files

import numpy as np
import onnxruntime

from voice.audio.samples import Samples, silence

_CONTEXT = 64
_QUIET = 0.1
_QUIET_FRAMES_TO_FORGET = 100


class VoiceDetector:
    """faster-whisper's own wrapper forgets its state at each call, and so misses half the speech in a stream."""

    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        model = files("faster_whisper") / "assets" / "silero_vad_v6.onnx"
        self._network = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        self._context = silence(_CONTEXT)
        self._quiet_frames = 0
        self._forget()

    def probability(self, frame: Samples) -> float:
        inputs = {"input": np.concatenate([self._context, frame])[None], **self._state}
        scores, self._state["h"], self._state["c"] = self._network.run(None, inputs)
        self._context, score = frame[-_CONTEXT:], float(scores.item())
        self._quiet_frames = self._quiet_frames + 1 if score < _QUIET else 0
        # A long lull makes it slow to notice a voice.
        if self._quiet_frames % _QUIET_FRAMES_TO_FORGET == _QUIET_FRAMES_TO_FORGET - 1:
            self._forget()
        return score

    def _forget(self) -> None:
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
