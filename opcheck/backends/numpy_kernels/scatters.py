"""Scatters without atomics: the updates are sorted by their target, and each run is reduced as a tree."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import in_place, like, widened
from opcheck.backends.numpy_kernels._routines import larger
from opcheck.core.arrays import Array

_COMBINE: dict[str, Callable[[Array, Array], Array]] = {
    "assign": lambda earlier, later: later,
    "add": np.add,
    "mean": np.add,
    "mul": np.multiply,
    "amax": larger,
    "amin": lambda x, y: np.where((x < y) | (x != x), x, y),
}


class _Groups:
    """The elements of x that take part, followed by the updates, in a group for each element of x."""

    def __init__(self, x: Array, targets: Array, updates: Array, include_self: bool) -> None:
        self._x, self._kept = x, np.ones(x.size, bool)
        self._kept[targets.ravel()] = include_self
        self._owners = np.concatenate([np.flatnonzero(self._kept), targets.ravel()])
        self._members = widened(np.concatenate([x.ravel()[self._kept], updates.ravel()]))
        self._order = np.lexsort((self._owners,))
        self._ends = np.searchsorted(self._owners[self._order], np.arange(x.size), "right")
        self._counts = np.diff(self._ends, prepend=0)

    def _reduced(self, values: Array, reduce: str) -> Array:
        owners, values, step = self._owners[self._order], values[self._order], 1
        while (later := np.flatnonzero(owners[step:] == owners[:-step]) + step).size:
            values[later], step = _COMBINE[reduce](values[later - step], values[later]), 2 * step
        return np.asarray(values[self._ends - 1])

    def result(self, reduce: str) -> Array:
        if reduce not in _COMBINE:
            raise ValueError(f"there is no reduction '{reduce}'")
        is_integer = self._members.dtype.kind in "iu"
        if reduce != "mean":
            return like(self._x, self._reduced(self._members, reduce)).reshape(self._x.shape)
        total = self._reduced(self._members.astype(object) if is_integer else self._members, reduce)
        counts = self._counts.astype(total.dtype)
        return like(self._x, total // counts if is_integer else total / counts).reshape(self._x.shape)

    def _slopes(self, reduce: str) -> Any:
        members, owners = self._members, self._owners
        if reduce == "assign":
            return np.arange(owners.size) == self._order[self._ends - 1][owners]
        if reduce in ("add", "mean"):
            return 1 / self._counts[owners] if reduce == "mean" else 1
        if reduce != "mul":
            is_chosen = (members == self._reduced(members, reduce)[owners]).astype(int)
            return is_chosen / self._reduced(is_chosen, "add")[owners]
        # The product of the others, in a range where dividing the whole one loses nothing.
        is_zero = members == 0
        factors = np.where(is_zero, 1, members).astype(np.result_type(members, np.longdouble))
        has_other_zero = self._reduced(is_zero.astype(int), "add")[owners] > is_zero
        return np.where(has_other_zero, 0, (self._reduced(factors, "mul")[owners] / factors).conj())

    def gradients(self, out_grad: Array, reduce: str) -> tuple[Array, Array]:
        """That of the updates is flat."""
        flat, count = like(self._x, widened(out_grad).ravel()[self._owners] * self._slopes(reduce)), self._kept.sum()
        x_grad = np.zeros(self._x.size, self._x.dtype)
        x_grad[self._kept] = flat[:count]
        return x_grad.reshape(self._x.shape), flat[count:]


def _corner(indices: Array) -> tuple[slice, ...]:
    return tuple(map(slice, indices.shape))


def _along_axis(arr: Array, indices: Array, values: Array, axis: int, include_self: bool) -> _Groups:
    places: list[Any] = list(np.ix_(*map(range, indices.shape)))
    places[axis], updates = indices, values[_corner(indices)]
    if not arr.ndim == indices.ndim == values.ndim or updates.shape != indices.shape:
        raise ValueError(f"indices of the shape {indices.shape} do not fit {arr.shape} and {values.shape}")
    return _Groups(arr, np.arange(arr.size).reshape(arr.shape)[tuple(places)], updates, include_self)


def put_along_axis(
    arr: Array, indices: Array, values: Array, axis: int, reduce: str, include_self: bool, negative_indices: bool
) -> Array:
    return _along_axis(arr, indices, values, axis, include_self).result(reduce)


put_along_axis_ = in_place(put_along_axis)


def put_along_axis_grad(
    arr: Array,
    indices: Array,
    values: Array,
    out_grad: Array,
    axis: int,
    reduce: str,
    include_self: bool,
    negative_indices: bool,
) -> tuple[Array, Array]:
    arr_grad, flat = _along_axis(arr, indices, values, axis, include_self).gradients(out_grad, reduce)
    values_grad = np.zeros(values.shape, values.dtype)
    values_grad[_corner(indices)] = flat.reshape(indices.shape)
    return arr_grad, values_grad


def _by_position(x: Array, index: Array, updates: Array) -> _Groups:
    targets = np.asarray(np.arange(x.size).reshape(x.shape)[tuple(np.moveaxis(index, -1, 0))])
    if targets.shape != updates.shape:
        raise ValueError(f"updates has the shape {updates.shape}, and index names {targets.shape}")
    return _Groups(x, targets, updates, include_self=True)


def scatter_nd(x: Array, index: Array, updates: Array, reduce: str, negative_indices: bool) -> Array:
    return _by_position(x, index, updates).result(reduce)


def scatter_nd_grad(
    x: Array, index: Array, updates: Array, out_grad: Array, reduce: str, negative_indices: bool
) -> tuple[Array, Array]:
    x_grad, flat = _by_position(x, index, updates).gradients(out_grad, reduce)
    return x_grad, flat.reshape(updates.shape)
