"""Ops that read or write where a tensor of indices says."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def gather_nd(x: Array, index: Array, negative_indices: bool = False) -> Any:
    return x[tuple(np.moveaxis(index, -1, 0))]


def take_along_axis(
    arr: Array, indices: Array, axis: int, broadcast: bool = True, negative_indices: bool = False
) -> Any:
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    places[axis] = indices
    return arr[tuple(places)]


def embedding(x: Array, weight: Array, padding_idx: int) -> Array:
    return np.where(x[..., None] == padding_idx, np.zeros((), weight.dtype), weight[x])


def index_add(x: Array, index: Array, add_value: Array, axis: int, dtype_under_test: str = "") -> Array:
    out = x.copy()
    add = np.bitwise_or if dtype_under_test == "bool" else np.add
    add.at(np.moveaxis(out, axis, 0), index, np.moveaxis(add_value, axis, 0))
    return out


def scatter(x: Array, index: Array, updates: Array, overwrite: bool, dtype_under_test: str = "") -> Array:
    out = x.copy()
    out[index] = updates if overwrite else 0
    return out if overwrite else index_add(out, index, updates, 0, dtype_under_test)


def verify_scatter(
    x: Array, index: Array, updates: Array, overwrite: bool, out: Array
) -> Iterator[tuple[str, Array, str]]:
    """A sum's budget is for the rows that are sums."""
    right = scatter(x, index, updates, overwrite)
    differs = np.asarray((out != right) & ((out == out) | (right == right)), bool)
    differs[index] &= overwrite
    yield "out", differs, "is not an exact copy"


def index_copy(x: Array, index: Array, source: Array, axis: int) -> Array:
    out = x.copy()
    np.moveaxis(out, axis, 0)[index] = np.moveaxis(source, axis, 0)
    return out


def masked_scatter(x: Array, mask: Array, value: Array) -> Array:
    x, mask = np.broadcast_arrays(x, mask)
    out = x.copy()
    out[mask] = value.ravel()[: np.count_nonzero(mask)]
    return out


def with_enough_values(x: Array, mask: Array, value: Array) -> Array:
    """The mask, cleared from where value would run out. Models use value up exactly."""
    copies = np.broadcast(x, mask).size // max(mask.size, 1)
    return np.asarray(mask & (mask.cumsum().reshape(mask.shape) * copies <= value.size))
