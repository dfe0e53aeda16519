"""Ops that read or write where a tensor of indices says."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def gather_nd(x: Array, index: Array) -> Any:
    return x[tuple(np.moveaxis(index, -1, 0))]


def take_along_axis(arr: Array, indices: Array, axis: int) -> Any:
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    places[axis] = indices
    return arr[tuple(places)]


def embedding(x: Array, weight: Array, padding_idx: int) -> Array:
    return np.where(x[..., None] == padding_idx, 0, weight[x])


def index_add(x: Array, index: Array, add_value: Array, axis: int) -> Array:
    out = x.copy()
    np.add.at(np.moveaxis(out, axis, 0), index, np.moveaxis(add_value, axis, 0))
    return out


def scatter(x: Array, index: Array, updates: Array, overwrite: bool) -> Array:
    out = x.copy()
    out[index] = updates if overwrite else 0
    return out if overwrite else index_add(out, index, updates, 0)


def verify_scatter(
    x: Array, index: Array, updates: Array, overwrite: bool, out: Array
) -> Iterator[tuple[str, Array, str]]:
    """A sum's budget is for the rows that are sums."""
    right = scatter(x, index, updates, overwrite)
    differs = np.asarray((out != right) & ((out == out) | (right == right)), bool)
    differs[index] &= overwrite
    yield "out", differs, "is not an exact copy"
