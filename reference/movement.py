"""Ops that move data without changing it."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


def gather(x: Array, index: Array, axis: int) -> Array:
    return x[(slice(None),) * (axis % x.ndim) + (index,)]
