"""Stand-ins for the library routines that the references call. A fault in a shared routine would go unseen."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from opcheck.core.arrays import Array

AxisOrAxes = int | tuple[int, ...]


def reduced(combine: Callable[[Array, Array], Array], values: Array, axes: AxisOrAxes, identity: float) -> Array:
    """A tree reduction that keeps its dimensions."""
    for axis in normalize_axis_tuple(axes, values.ndim):
        rows = values.swapaxes(0, axis)
        if not len(rows):
            rows = np.full((1, *rows.shape[1:]), identity, rows.dtype)
        while half := len(rows) // 2:
            pairs = combine(rows[:half], rows[half : 2 * half])
            rows = np.concatenate([pairs, rows[-1:]]) if len(rows) % 2 else pairs
        values = rows.swapaxes(0, axis)
    return values


def summed(values: Array, axes: AxisOrAxes) -> Array:
    return reduced(np.add, values, axes, 0)


def larger(x: Array, y: Array) -> Array:
    return np.where((x > y) | (x != x), x, y)


def largest(values: Array, axes: AxisOrAxes) -> Array:
    return reduced(larger, values, axes, -np.inf)


def exp(values: Array) -> Any:
    return np.exp2(values * math.log2(math.e))


def log(values: Array) -> Any:
    return np.log2(values) * math.log(2)


def matrix_product(left: Array, right: Array) -> Any:
    """Of stacks of matrices. vecdot conjugates its first operand."""
    return np.vecdot(left.conj()[..., None, :], np.ascontiguousarray(right.mT)[..., None, :, :])
