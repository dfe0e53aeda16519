"""Ops that order elements."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def topk(x: Array, k: int, axis: int, largest: bool) -> tuple[Array, Array]:
    order = np.argsort(x, axis, kind="stable")
    indices = (np.flip(order, axis) if largest else order).take(range(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def verify_topk(
    x: Array, k: int, axis: int, largest: bool, out: Array, indices: Array
) -> Iterator[tuple[str, Array, str]]:
    inside = (indices >= 0) & (indices < x.shape[axis])
    yield "indices", ~inside, "lies outside the axis"

    order = np.argsort(indices, axis)
    repeats = np.diff(np.take_along_axis(indices, order, axis), axis=axis, prepend=-1) == 0
    yield "indices", inside & np.take_along_axis(repeats, np.argsort(order, axis), axis), "stands twice"

    named = np.take_along_axis(x, np.where(inside, indices, 0), axis)
    differs = (named != out) & ((named == named) | (out == out))
    yield "indices", inside & differs, "names an element of x that differs from the one in out"

    ranks = np.argsort(np.argsort(out, axis), axis)
    best = np.take_along_axis(np.sort(topk(x, k, axis, largest)[0], axis), ranks, axis)
    has_nan = (x != x).any(axis, keepdims=True)
    yield "out", (out != best) & ~has_nan, f"is not among the {k} {'largest' if largest else 'smallest'}"
