"""Ops that select or count elements, most of which have a result whose length depends on the values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = tuple[int, ...]


def nonzero(condition: Array, transposed: bool) -> Array:
    indices = np.argwhere(condition != 0)
    return indices.T if transposed else indices


def count_nonzero(x: Array, axis: Ints, keepdim: bool) -> Any:
    return np.sum(x != 0, axis or None, np.int64, keepdims=keepdim)


def masked_select(x: Array, mask: Array) -> Any:
    x, mask = np.broadcast_arrays(x, mask)
    return x[mask]


def compress(x: Array, condition: Array, axis: int, flatten: bool) -> Array:
    return (x.ravel() if flatten else x).take(np.flatnonzero(condition), axis)


def repeat_interleave(x: Array, repeats: Any, axis: int, flatten: bool) -> Array:
    x = x.ravel() if flatten else x
    ends = np.cumsum(np.broadcast_to(repeats, x.shape[axis]), dtype=np.int64)
    return x.take(np.searchsorted(ends, np.arange(ends[-1] if ends.size else 0), "right"), axis)


def _rows(x: Array, axis: Ints) -> Array:
    """One row for each slice, or without an axis for each element."""
    return np.moveaxis(x, axis[0], 0).reshape(x.shape[axis[0]], -1) if axis else x.reshape(-1, 1)


def _runs(rows: Array, equal_nan: bool = False) -> tuple[Array, Array, Array]:
    """Where each run of equal rows starts, which run each row is in, and the runs' lengths."""
    differs = (rows[1:] != rows[:-1]) & ~(equal_nan & (rows[1:] != rows[1:]) & (rows[:-1] != rows[:-1]))
    is_first = np.concatenate([[True], differs.any(axis=1)])[: len(rows)]
    starts = np.flatnonzero(is_first)
    return starts, np.cumsum(is_first) - 1, np.diff(starts, append=len(rows))


def _slices(x: Array, axis: Ints, indices: Array) -> Array:
    return x.take(indices, axis[0] if axis else None)


def unique(x: Array, axis: Ints, sorted: bool, equal_nan: bool, flat_inverse: bool) -> tuple[Array, ...]:
    rows = _rows(x, axis)
    # A row's ranks, as bytes, sort as the row does. The sort is stable, so a run starts with its first occurrence.
    ranks = np.ascontiguousarray(np.searchsorted(np.sort(rows, None), rows), ">u4")
    order = np.argsort(ranks.view(f"V{4 * rows.shape[1]}").ravel(), kind="stable")
    starts, runs, counts = _runs(rows[order], equal_nan)
    indices, inverse = order[starts], runs[np.argsort(order)]
    if not sorted:
        by_place = np.argsort(indices)
        indices, inverse, counts = indices[by_place], np.argsort(by_place)[inverse], counts[by_place]
    return _slices(x, axis, indices), indices, inverse if axis or flat_inverse else inverse.reshape(x.shape), counts


def has_unordered_slices(x: Array, axis: Ints, sorted: bool) -> bool:
    """A slice with a NaN in it is neither less nor greater than another."""
    return bool(sorted and axis and (x != x).any())


def _has_unordered_nans(x: Array, axis: Ints, sorted: bool, equal_nan: bool) -> bool:
    return bool(sorted and not axis and not equal_nan and np.count_nonzero(x != x) > 1)


def is_one_of_several_nans(x: Array, axis: Ints, sorted: bool, equal_nan: bool, out: Array) -> Any:
    """Distinct NaNs come last in any order."""
    return out != out if _has_unordered_nans(x, axis, sorted, equal_nan) else has_unordered_slices(x, axis, sorted)


def stands_for_one_of_several_nans(x: Array, axis: Ints, sorted: bool, equal_nan: bool, inverse: Array) -> Any:
    if _has_unordered_nans(x, axis, sorted, equal_nan):
        return (x != x).reshape(inverse.shape)
    return has_unordered_slices(x, axis, sorted)


def unique_consecutive(x: Array, axis: Ints) -> tuple[Array, ...]:
    starts, runs, counts = _runs(_rows(x, axis))
    return _slices(x, axis, starts), runs if axis else runs.reshape(x.shape), counts


def isin(x: Array, test_x: Array, invert: bool) -> Array:
    members = {number for number in test_x.ravel().tolist() if number == number}
    return np.array([(number in members) != invert for number in x.ravel().tolist()], bool).reshape(x.shape)


def weighted_bincount(x: Array, weights: Array, minlength: int) -> Array:
    sums = np.zeros_like(weights, shape=max(int(x.max()) + 1 if x.size else 0, minlength))
    np.add.at(sums, x, weights)
    return sums


def bincount(x: Array, minlength: int) -> Array:
    return weighted_bincount(x, np.ones(x.shape, np.int64), minlength)


def _places(input: Array, bins: int, low: Any, high: Any) -> tuple[Array, Any]:
    """How many bins each element lies above the lowest edge, and the size of the ends in bins."""
    values = input.ravel().astype(np.longdouble)
    if low == high and values.size:
        low, high = values.min(), values.max()
    if low == high:
        return np.full(values.shape, bins / 2), abs(low) * bins
    return (values - low) * bins / (high - low), (abs(low) + abs(high)) * bins / (high - low)


def histogram(input: Array, bins: int, min: float, max: float) -> Array:
    places, _ = _places(input, bins, min, max)
    inside = (input >= min) & (input <= max) if min != max else np.ones(input.shape, bool)
    return bincount(np.minimum(places[inside.ravel()].astype(np.int64), bins - 1), bins)


def has_an_element_on_the_brink(input: Array, bins: int, min: float, max: float, out: Array, bits: int) -> Array:
    """The bins beside an inner edge that an element is within a few roundings of.

    An element on the very edge is judged, unless the ends come from the elements, whose difference is then rounded.
    """
    places, size = _places(input, bins, min, max)
    edges = np.round(places)
    distance = abs(places - edges)
    is_close = (distance < 4 * 2.0 ** (-52 if bits == 64 else -23) * size) & ((distance > 0) | (min == max))
    brinks = edges[is_close & (edges > 0) & (edges < bins)].astype(np.int64)
    return np.isin(np.arange(bins), [brinks - 1, brinks]) | (min == max and size > 2**20 * bins)


def partly_zero(rng: np.random.Generator, condition: Array) -> Array:
    """None, few, half or nearly all of the elements become zeros."""
    is_zero = rng.random(condition.shape) < rng.choice([0, 0, 0.05, 0.5, 0.5, 0.97])
    return np.where(is_zero, np.zeros((), condition.dtype), condition)


def partly_zero_x(rng: np.random.Generator, x: Array) -> Array:
    return partly_zero(rng, x)


def with_repeats(rng: np.random.Generator, x: Array, axis: Ints, equal_nan: bool = False) -> Array:
    """Slices stand several times, apart or in runs. Some then differ from their copies in one element."""
    if equal_nan and x.dtype.kind not in "biu" and rng.random() < 0.3:
        x = np.where(rng.random(x.shape) < 0.3, np.array(np.nan, x.dtype), x)
    count = x.shape[axis[0]] if axis else x.size
    if count < 2 or rng.random() < 0.2:
        return x
    kept = rng.permutation(count)[: max(count // rng.choice([1, 2, 8]), 1)]
    chosen = rng.choice(kept, count)
    repeated = _slices(x, axis, np.sort(chosen) if rng.random() < 0.5 else chosen).reshape(x.shape)
    return np.where(rng.random(x.shape) < 0.2 * count / x.size, x, repeated)


def few_repeats(rng: np.random.Generator, repeats: Array) -> Array:
    counts = rng.integers(0, 4, repeats.shape)
    return np.where(rng.random(repeats.shape) < 0.3 / max(repeats.size, 1) * (repeats.size > 1), 37, counts)


def bin_numbers(rng: np.random.Generator, x: Array) -> Array:
    """A few crowded bins or many thin ones, up to the largest number of a narrow dtype."""
    highest = min(int(rng.choice([0, 3, 7, 63, 255, 1000])), np.iinfo(x.dtype).max)
    numbers = np.where(rng.random(x.shape) < 0.1, highest, rng.integers(0, highest + 1, x.shape))
    return numbers.astype(x.dtype)


def near_bin_edges(rng: np.random.Generator, input: Array, min: float, max: float) -> Array:
    """Some elements become whole numbers from just under min to just over max, as the numbers of experts are."""
    if min == max:
        return np.where(np.isfinite(input), input, np.ones((), input.dtype))
    whole = rng.integers(int(min) - 1, int(max) + 2, input.shape).astype(input.dtype)
    return np.where(rng.random(input.shape) < rng.choice([0, 0.5, 1]), whole, input)


def partly_from_x(rng: np.random.Generator, x: Array, test_x: Array) -> Array:
    """Among them neighbours of large integers, which a double does not tell apart."""
    if not x.size:
        return test_x
    taken = x.ravel()[rng.integers(0, x.size, test_x.shape)]
    if x.dtype.kind in "iu":
        taken = taken ^ (rng.random(test_x.shape) < 0.3).astype(x.dtype)
    return np.where(rng.random(test_x.shape) < 0.5, taken, test_x)
