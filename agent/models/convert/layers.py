"""Copying a publisher's layers into CTranslate2's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from ctranslate2.specs.common_spec import LayerNormSpec
from numpy.typing import NDArray

Layers = list[tuple[Any, list[str]]]
"""Each CTranslate2 layer, with the original layers that are stacked to fill it."""


def fill(layers: Layers, weights: Mapping[str, NDArray[np.float32]]) -> None:
    for spec, names in layers:
        scale, shift = (np.concatenate([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        if isinstance(spec, LayerNormSpec):
            spec.gamma, spec.beta = scale, shift
        else:
            spec.weight, spec.bias = scale, shift
