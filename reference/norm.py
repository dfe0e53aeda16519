"""Normalisations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def rms_norm(x: Array, weight: Array | None, epsilon: float) -> tuple[Array, Array]:
    root = np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + epsilon)
    return x / root * (1 if weight is None else weight), 1 / root[..., 0]
