"""A small cross-encoder that scores how well a passage answers a question. It knows English only."""

from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from agent.models.catalogue import physical_cores

_LONGEST_PAIR_TOKENS = 160
_REMEMBERED = 64
"""Enough for a round whose pages were read ahead."""
_CLOSE = 0.35
_MOST_RELATED = 8
_BATCH = 4
"""Small batches of like length waste little on padding."""


class Reranker:
    def __init__(self, folder: Path) -> None:
        self._encoder = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=min(physical_cores(), 4), intra_threads=1
        )
        self._classifier = np.load(folder / "classifier.npy")
        self._meanings = np.load(folder / "meanings.npy", mmap_mode="r")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_LONGEST_PAIR_TOKENS)
        self._remembered = lru_cache(_REMEMBERED)(self._scores)

    def related(self, word: str) -> list[str] | None:
        """Words of like meaning, or None for one that is not everyday English."""
        number = self._tokenizer.token_to_id(word.lower())
        if number is None:
            return None
        # Not `@`: its library's threads would spin on, and slow the encoder.
        closeness = np.einsum("ij,j->i", self._meanings, self._meanings[number])
        close = np.flatnonzero(closeness > _CLOSE)
        return [
            str(self._tokenizer.id_to_token(other)) for other in close[np.argsort(-closeness[close])][1:_MOST_RELATED]
        ]

    def scores(self, question: str, passages: list[str]) -> list[float]:
        """From about -11, unrelated, to about 10, a plain answer."""
        return self._remembered(question, tuple(passages))

    def _scores(self, question: str, passages: tuple[str, ...]) -> list[float]:
        pairs = [self._tokenizer.encode(question, passage) for passage in passages]
        by_length = sorted(range(len(pairs)), key=lambda index: len(pairs[index].ids))
        scores = np.zeros(len(pairs))

        def score(batch: list[int]) -> None:
            encoded = self._encoder.forward_batch(
                [pairs[index].ids for index in batch], token_type_ids=[pairs[index].type_ids for index in batch]
            )
            scores[batch] = np.array(encoded.pooler_output) @ self._classifier[:-1] + self._classifier[-1]

        with ThreadPoolExecutor(self._encoder.num_encoders) as pool:
            list(pool.map(score, (by_length[start : start + _BATCH] for start in range(0, len(pairs), _BATCH))))
        return [float(value) for value in scores]
