"""Scatters whose writes combine where several meet in one element."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Violations = Iterator[tuple[str, Array, str]]

_COMBINE = {"add": np.add, "mean": np.add, "mul": np.multiply, "amax": np.maximum, "amin": np.minimum}


@dataclass(frozen=True)
class Scatter:
    x: Array
    targets: Array  # for each of the flat updates, its place in the flat x
    updates: Array
    reduce: str
    include_self: bool = True

    def result(self, dtype_under_test: str = "") -> Array:
        out, targets, updates = self.x.flatten(), self.targets, self.updates
        if self.reduce == "assign":
            out[targets] = updates
            return out.reshape(self.x.shape)
        if not self.include_self:
            places, firsts = np.unique(targets, return_index=True)
            out[places] = updates[firsts]
            targets, updates = np.delete(targets, firsts), np.delete(updates, firsts)
        is_or = dtype_under_test == "bool" and self.reduce == "add"
        (np.maximum if is_or else _COMBINE[self.reduce]).at(out, targets, updates)
        if self.reduce == "mean":
            counts = np.bincount(targets, minlength=out.size) + 1
            several, counts = counts > 1, counts[counts > 1].astype(out.dtype)
            out[several] = out[several] // counts if out.dtype == object else out[several] / counts
        return out.reshape(self.x.shape)

    def _of(self, measure: Any, reduce: str) -> Array:
        """The same scatter of a function of each element."""
        return replace(self, x=measure(self.x), updates=measure(self.updates), reduce=reduce).result()

    def terms(self) -> Any:
        return self._of(_finite_size, self.reduce) if self.reduce in ("add", "mean") else 0

    def sums(self, narrowing: float) -> Any:
        if self.reduce not in ("add", "mean"):
            return 0
        if self.x.dtype != object:
            return self._of(_finite_size, "add") * narrowing
        # An integer sum that wraps on the way is still right, but not once it is divided.
        return self._of(lambda values: values, "add") if self.reduce == "mean" else 0

    def counts(self) -> Array:
        """How many updates each element is sent."""
        return np.bincount(self.targets, minlength=self.x.size).reshape(self.x.shape)

    def races(self) -> Any:
        """The elements that are assigned more than once."""
        return self.reduce == "assign" and self.counts() > 1

    def unjudged(self, largest: float, smallest_normal: float, narrowing: float) -> Any:
        if self.reduce != "mul" or self.x.dtype == object:
            return self.races()
        large = self._of(lambda values: np.log(np.maximum(_finite_size(values), 1)), "add")
        small = self._of(lambda values: np.log(np.where((abs(values) > 0) & (abs(values) < 1), abs(values), 1)), "add")
        overflows = large > np.log(largest / narrowing) - 1
        underflows = (small < np.log(4 * smallest_normal * narrowing)) & self._of(lambda v: abs(v) > 1, "amax")
        return (
            overflows
            | underflows
            | (self.x.dtype.kind == "c" and self._of(lambda values: ~np.isfinite(values), "amax"))
        )

    def violations(self, out: Array) -> Violations:
        """A budget is for the elements that are sums or products."""
        is_extreme = self.reduce in ("amax", "amin")
        is_copy = np.ones(self.x.shape, bool)
        is_copy.flat[self.targets] = self.reduce == "assign"
        right = self.result()
        differs = np.asarray((out != right) & ((out == out) | (right == right)), bool)
        if right.dtype.kind == out.dtype.kind == "f":
            differs |= is_copy & (right == 0) & (np.signbit(out) != np.signbit(right))
        yield "out", differs & is_copy & np.logical_not(self.races()), "is not an exact copy"
        if is_extreme:
            yield "out", differs, f"is not the {'largest' if self.reduce == 'amax' else 'smallest'} of its elements"


def _finite_size(values: Array) -> Array:
    sizes = abs(values)
    return sizes if sizes.dtype == object else np.where(np.isfinite(sizes), sizes, 0)


def _distinct_rows(rows: Array, length: int) -> Array:
    """Rows of numbers below `length`, in which each repeat is replaced by one that its row lacks, while any is left."""
    order = np.argsort(rows, -1, kind="stable")
    repeats = np.zeros(rows.shape, bool)
    np.put_along_axis(repeats, order, np.diff(np.take_along_axis(rows, order, -1), prepend=-1) == 0, -1)
    if not repeats.any():
        return rows
    # The lowest numbers are enough to choose from.
    choices = min(length, rows.shape[-1])
    taken = np.zeros((len(rows), choices + 1), bool)
    np.put_along_axis(taken, np.minimum(rows, choices), True, -1)
    unused = np.argsort(taken[:, :choices], -1, kind="stable")
    return np.where(repeats, np.take_along_axis(unused, np.clip(repeats.cumsum(-1) - 1, 0, choices - 1), -1), rows)


def distinct_positions(positions: Array, lengths: Sequence[int]) -> Array:
    """`positions` has one in each row. Those that are no repeats stay as they are, negative coordinates included."""
    flat = np.ravel_multi_index(tuple(positions.T), lengths, mode="wrap")
    mended = _distinct_rows(flat[None], math.prod(lengths))[0]
    return np.where((mended == flat)[:, None], positions, np.stack(np.unravel_index(mended, lengths), -1))


def _along_axis(arr: Array, indices: Array, values: Array, axis: int, reduce: str, include_self: bool) -> Scatter:
    own = np.indices(indices.shape, sparse=True)
    places: list[Array] = list(own)
    places[axis] = indices
    targets = np.arange(arr.size).reshape(arr.shape)[tuple(places)].ravel()
    return Scatter(arr, targets, values[tuple(own)].ravel(), reduce, include_self)


def put_along_axis(
    arr: Array, indices: Array, values: Array, axis: int, reduce: str, include_self: bool, dtype_under_test: str = ""
) -> Array:
    return _along_axis(arr, indices, values, axis, reduce, include_self).result(dtype_under_test)


def verify_put_along_axis(
    arr: Array, indices: Array, values: Array, axis: int, reduce: str, include_self: bool, out: Array
) -> Violations:
    return _along_axis(arr, indices, values, axis, reduce, include_self).violations(out)


def distinct_along_axis(arr: Array, indices: Array, axis: int, reduce: str) -> Array:
    """Indices that assign no element twice."""
    if reduce != "assign" or not indices.size:
        return indices
    rows = np.moveaxis(indices, axis, -1)
    wrapped = rows % arr.shape[axis]
    mended = _distinct_rows(wrapped.reshape(-1, rows.shape[-1]), arr.shape[axis]).reshape(rows.shape)
    return np.moveaxis(np.where(mended == wrapped, rows, mended), -1, axis)


def _by_position(x: Array, index: Array, updates: Array, reduce: str) -> Scatter:
    targets = np.arange(x.size).reshape(x.shape)[tuple(np.moveaxis(index, -1, 0))]
    return Scatter(x, targets.ravel(), updates.ravel(), reduce)


def scatter_nd(x: Array, index: Array, updates: Array, reduce: str, dtype_under_test: str = "") -> Array:
    return _by_position(x, index, updates, reduce).result(dtype_under_test)


def verify_scatter_nd(x: Array, index: Array, updates: Array, reduce: str, out: Array) -> Violations:
    return _by_position(x, index, updates, reduce).violations(out)


def distinct_index(x: Array, index: Array, reduce: str) -> Array:
    """An index that assigns no slice twice."""
    if reduce != "assign" or not index.size:
        return index
    return distinct_positions(index.reshape(-1, index.shape[-1]), x.shape[: index.shape[-1]]).reshape(index.shape)


def _scatter_of(negative_indices: bool = False, **call: Any) -> Scatter:
    return _along_axis(**call) if "axis" in call else _by_position(**call)


def terms(**call: Any) -> Any:
    """The size of what cancels in a sum. Nothing does in a product, whose error is relative to itself."""
    return _scatter_of(**call).terms()


def sums(narrowing: float, **call: Any) -> Any:
    """A bound on the partial sums, in any order."""
    return _scatter_of(**call).sums(narrowing)


def unjudged(largest: float, smallest_normal: float, narrowing: float, **call: Any) -> Any:
    """Two assignments to one element race, and a product is open where `prod` is."""
    return _scatter_of(**call).unjudged(largest, smallest_normal, narrowing)
