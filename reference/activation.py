"""Activations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def stanh(x: Array, scale_a: float, scale_b: float) -> Any:
    return scale_b * np.tanh(scale_a * x)


def softmax(x: Array, axis: int) -> Any:
    weights = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return weights / weights.sum(axis, keepdims=True)
