"""Fills, each as a choice between the old and the new value by position."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _where(cells: Any, value: complex, x: Array) -> Array:
    return np.where(cells, np.asarray(value).astype(x.dtype), x)


def fill(x: Array, value: complex) -> Array:
    return _where(True, value, x)


def fill_diagonal(x: Array, value: complex, offset: int, wrap: bool) -> Array:
    row, *others = np.indices(x.shape)
    if wrap and x.ndim == 2:
        row = row % (x.shape[1] + 1)
    return _where(np.all([other == row + offset for other in others], axis=0), value, x)


def fill_diagonal_tensor(x: Array, y: Array, offset: int, dim1: int, dim2: int) -> Array:
    if y.size == 0:
        return x
    matrices = np.moveaxis(x, (dim1, dim2), (-2, -1))
    row, column = np.indices(matrices.shape[-2:])
    spread = y.take(np.minimum(row, column), axis=-1, mode="clip")
    return np.moveaxis(np.where(column == row + offset, spread, matrices), (-2, -1), (dim1, dim2))


def masked_fill(x: Array, mask: Array, value: complex) -> Array:
    return _where(mask, value, x)


def index_fill(x: Array, index: Array, axis: int, value: complex, negative_indices: bool) -> Array:
    cells = np.zeros(x.shape, bool)
    np.moveaxis(cells, axis, 0)[index] = True
    return _where(cells, value, x)


def fill_along_axis(arr: Array, indices: Array, axis: int, value: complex) -> Array:
    cells = np.zeros(arr.shape, bool)
    places: list[Array] = list(np.indices(indices.shape, sparse=True))
    places[axis] = indices
    cells[tuple(places)] = True
    return _where(cells, value, arr)
