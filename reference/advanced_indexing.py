"""Reading and writing through a list of index tensors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference import scatters

Array = NDArray[Any]
Ints = tuple[int, ...]


def index(x: Array, indices: list[Array], axes: Ints) -> Array:
    named = axes or tuple(range(len(indices)))
    picked = np.asarray(np.moveaxis(x, named, range(len(named)))[tuple(indices)])
    rank = max(one.ndim for one in indices)
    front = named[0] if named[-1] - named[0] == len(named) - 1 else 0
    return np.moveaxis(picked, range(rank), range(front, front + rank))


def _scatter(x: Array, indices: list[Array], value: Array, accumulate: bool, axes: Ints) -> scatters.Scatter:
    targets = index(np.arange(x.size).reshape(x.shape), indices, axes)
    updates = np.broadcast_to(value, targets.shape)
    return scatters.Scatter(x, targets.ravel(), updates.ravel(), "add" if accumulate else "assign")


def index_put(
    x: Array, indices: list[Array], value: Array, accumulate: bool, axes: Ints, dtype_under_test: str = ""
) -> Array:
    return np.asarray(_scatter(x, indices, value, accumulate, axes).result(dtype_under_test))


def verify_index_put(
    x: Array, indices: list[Array], value: Array, accumulate: bool, axes: Ints, out: Array
) -> Iterator[tuple[str, Array, str]]:
    yield from _scatter(x, indices, value, accumulate, axes).violations(out)


def terms(x: Array, indices: list[Array], value: Array, accumulate: bool, axes: Ints) -> Any:
    """A value that is broadcast is added over and over, and rounds alike each time.

    k such terms err by k / 2 roundings of their sum. The budget has 16 roundings of what this returns.
    """
    scatter = _scatter(x, indices, value, accumulate, axes)
    return scatter.terms() * (1 + scatter.counts() / 32 * (value.size < scatter.updates.size))


def sums(narrowing: float, **call: Any) -> Any:
    return _scatter(**call).sums(narrowing)


def races(**call: Any) -> Any:
    """Which of two assignments to one element wins is a race."""
    return _scatter(**call).races()


def without_repeats(x: Array, indices: list[Array], accumulate: bool, axes: Ints) -> list[Array]:
    """Indices of one shape are moved together. If no such group has a repeat, then neither has their broadcast."""
    lengths, mended = [x.shape[axis] for axis in axes or range(len(indices))], list(indices)
    for shape in () if accumulate else {one.shape for one in indices if one.size}:
        group = [place for place, one in enumerate(indices) if one.shape == shape]
        positions = np.stack([indices[place].ravel() for place in group], -1)
        positions = scatters.distinct_positions(positions, [lengths[place] for place in group])
        for place, column in zip(group, positions.T, strict=True):
            mended[place] = column.reshape(shape)
    return mended
