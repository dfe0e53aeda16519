"""Finite differences along an axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _rows(x: Array, prepend: Array | None, append: Array | None, axis: int) -> Array:
    return np.moveaxis(np.concatenate([one for one in (prepend, x, append) if one is not None], axis), axis, 0)


def diff(x: Array, prepend: Array | None, append: Array | None, n: int, axis: int, dtype_under_test: str = "") -> Array:
    rows = _rows(x, prepend, append, axis)
    for _ in range(min(n, len(rows))):
        rows = rows[1:] ^ rows[:-1] if dtype_under_test == "bool" else rows[1:] - rows[:-1]
    return np.moveaxis(rows, 0, axis)


def cancelling_terms(x: Array, prepend: Array | None, append: Array | None, n: int, axis: int) -> Any:
    """The sizes of the elements times their binomial coefficients. One difference has exact operands."""
    if n < 2 or x.dtype == object:
        return 0
    sizes = abs(_rows(x, prepend, append, axis))
    sizes = np.where(np.isfinite(sizes), sizes, 0)
    for _ in range(min(n, len(sizes))):
        sizes = sizes[1:] + sizes[:-1]
    return np.moveaxis(sizes, 0, axis)


def earlier_differences(x: Array, prepend: Array | None, append: Array | None, n: int, axis: int) -> Array:
    """The op is defined as n passes, and a kernel may store the result of each."""
    rows = _rows(x, prepend, append, axis)
    sizes = np.zeros(rows.shape)
    for turn in range(min(n, len(rows))):
        sizes = sizes + (abs(rows) if turn else 0)
        rows, sizes = rows[1:] - rows[:-1], sizes[1:] + sizes[:-1]
    return np.moveaxis(sizes, 0, axis)
