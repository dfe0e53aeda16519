"""Reductions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def total(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.sum(x, axis=axis or None, keepdims=keepdim)
