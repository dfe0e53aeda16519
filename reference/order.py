"""Ops that order elements."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Violations = Iterator[tuple[str, Array, str]]

_NOT_IN_OUT = "names an element of x that differs from the one in out"


def topk(x: Array, k: int, axis: int, largest: bool) -> tuple[Array, Array]:
    order = np.argsort(x, axis, kind="stable")
    indices = (np.flip(order, axis) if largest else order).take(range(k), axis)
    return np.take_along_axis(x, indices, axis), indices


def _named(x: Array, indices: Array, axis: int) -> tuple[Array, Array]:
    """The elements that the indices name, and which indices name none."""
    outside = (indices < 0) | (indices >= x.shape[axis])
    return np.take_along_axis(x, np.where(outside, 0, indices), axis), outside


def repeated_indices(indices: Array, axis: int) -> Array:
    order = np.argsort(indices, axis)
    repeats = np.diff(np.take_along_axis(indices, order, axis), axis=axis, prepend=-1) == 0
    return np.take_along_axis(repeats, np.argsort(order, axis), axis)


def _differs(one: Array, other: Array) -> Array:
    return np.asarray((one != other) & ((one == one) | (other == other)))


def verify_topk(x: Array, k: int, axis: int, largest: bool, out: Array, indices: Array) -> Violations:
    named, outside = _named(x, indices, axis)
    yield "indices", outside, "lies outside the axis"
    yield "indices", repeated_indices(indices, axis), "stands twice"
    yield "indices", _differs(named, out), _NOT_IN_OUT

    ranks = np.argsort(np.argsort(out, axis), axis)
    best = np.take_along_axis(np.sort(topk(x, k, axis, largest)[0], axis), ranks, axis)
    has_nan = (x != x).any(axis, keepdims=True)
    yield "out", (out != best) & ~has_nan, f"is not among the {k} {'largest' if largest else 'smallest'}"


def argsort(x: Array, axis: int, descending: bool) -> Array:
    """Stable, with NaN as the largest."""
    if not descending:
        return np.argsort(x, axis, kind="stable")
    return np.asarray(x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, kind="stable"), axis))


def sort(x: Array, axis: int, descending: bool) -> Array:
    return np.take_along_axis(x, argsort(x, axis, descending), axis)


def _nan_last(values: Array, axis: int) -> Array:
    """The order that moves each NaN to the end, and leaves the numbers in theirs."""
    return np.argsort(values != values, axis, kind="stable")


def _misplaced(got: Array, right: Array, got_order: Array, right_order: Array, axis: int) -> Array:
    wrong = _differs(np.take_along_axis(got, got_order, axis), np.take_along_axis(right, right_order, axis))
    return np.take_along_axis(wrong, np.argsort(got_order, axis), axis)


def verify_sort(x: Array, axis: int, descending: bool, out: Array) -> Violations:
    right = sort(x, axis, descending)
    wrong = _misplaced(out, right, _nan_last(out, axis), _nan_last(right, axis), axis)
    yield "out", wrong, "does not belong there, wherever NaN goes"


def verify_argsort(x: Array, axis: int, descending: bool, stable: bool, out: Array) -> Violations:
    named, outside = _named(x, out, axis)
    yield "out", outside, "lies outside the axis"
    yield "out", repeated_indices(out, axis), "stands twice"

    right = argsort(x, axis, descending)
    ordered = np.take_along_axis(x, right, axis)
    orders = _nan_last(named, axis), _nan_last(ordered, axis)
    yield "out", _misplaced(named, ordered, *orders, axis), "names an element that is out of order"
    if stable:
        yield "out", _misplaced(out, right, *orders, axis) & (named == named), "changes the order of a tie"


def sort_with_indices(x: Array, axis: int, descending: bool) -> tuple[Array, Array]:
    indices = argsort(x, axis, descending)
    return np.take_along_axis(x, indices, axis), indices


def verify_sort_with_indices(
    x: Array, axis: int, descending: bool, stable: bool, out: Array, indices: Array | None
) -> Violations:
    yield from verify_sort(x, axis, descending, out)
    if indices is not None:
        yield from (("indices", *found[1:]) for found in verify_argsort(x, axis, descending, stable, indices))
        yield "indices", _differs(_named(x, indices, axis)[0], out), _NOT_IN_OUT


def kthvalue(x: Array, k: int, axis: int, keepdim: bool) -> tuple[Array, Array]:
    indices = np.argsort(x, axis, kind="stable").take([k - 1], axis)
    out = np.take_along_axis(x, indices, axis)
    return (out, indices) if keepdim else (out.squeeze(axis), indices.squeeze(axis))


def is_inside_a_tie(x: Array, k: int, axis: int) -> Array:
    """For each row, whether the elements on both sides of the k-th smallest equal it."""
    around = np.moveaxis(np.sort(x, axis), axis, -1)[..., max(k - 2, 0) : k + 1]
    return np.asarray((around[..., 0] == around[..., -1]) & (around.shape[-1] == 3))


def verify_kthvalue(x: Array, axis: int, keepdim: bool, out: Array, indices: Array) -> Violations:
    named, outside = _named(x, indices if keepdim else np.expand_dims(indices, axis), axis)
    yield "indices", outside.reshape(out.shape), "lies outside the axis"
    yield "indices", _differs(named.reshape(out.shape), out), _NOT_IN_OUT


def searchsorted(sorted_sequence: Array, values: Array, out_int32: bool, right: bool) -> Array:
    out = np.empty(values.shape, np.int32 if out_int32 else np.int64)
    for row in np.ndindex(sorted_sequence.shape[:-1]):
        out[row] = np.searchsorted(sorted_sequence[row], values[row], "right" if right else "left")
    return out


def argmax(x: Array, axis: int, keepdim: bool, flatten: bool) -> Any:
    return np.argmax(x, None if flatten else axis, keepdims=keepdim)


def argmin(x: Array, axis: int, keepdim: bool, flatten: bool) -> Any:
    return np.argmin(x, None if flatten else axis, keepdims=keepdim)


def _verify_extreme(x: Array, axis: int, flatten: bool, out: Array, beats: np.ufunc, word: str) -> Violations:
    rows = x.ravel() if flatten else np.moveaxis(x, axis, -1)
    named, outside = _named(rows, out.reshape(*rows.shape[:-1], 1), -1)
    yield "out", outside.reshape(out.shape), "lies outside the axis"
    yield "out", np.reshape(beats(rows, named).any(-1), out.shape), f"does not name a {word} element"


def verify_argmax(x: Array, axis: int, flatten: bool, out: Array) -> Violations:
    return _verify_extreme(x, axis, flatten, out, np.greater, "largest")


def verify_argmin(x: Array, axis: int, flatten: bool, out: Array) -> Violations:
    return _verify_extreme(x, axis, flatten, out, np.less, "smallest")


def _selected(x: Array, axis: int, keepdim: bool, flatten: bool, choose: Callable[[Array], Array]) -> tuple[Any, Any]:
    """`choose` gives an index for each row."""
    rows = x.ravel() if flatten else np.moveaxis(x, axis, -1)
    indices = np.asarray(choose(rows))
    out = np.take_along_axis(rows, indices[..., None], -1)[..., 0]
    kept = (tuple(range(x.ndim)) if flatten else axis) if keepdim else ()
    return np.expand_dims(out, kept), np.expand_dims(indices, kept)


def max_with_index(x: Array, axis: int, keepdim: bool, flatten: bool) -> tuple[Any, Any]:
    return _selected(x, axis, keepdim, flatten, lambda rows: rows.argmax(-1))


def min_with_index(x: Array, axis: int, keepdim: bool, flatten: bool) -> tuple[Any, Any]:
    return _selected(x, axis, keepdim, flatten, lambda rows: rows.argmin(-1))


def median(x: Array, axis: int, keepdim: bool, flatten: bool) -> tuple[Any, Any]:
    def middle(rows: Array) -> Array:
        order = np.argsort(rows, kind="stable")  # which puts NaN last
        return np.where((rows != rows).any(-1), order[..., -1], order[..., (rows.shape[-1] - 1) // 2])

    return _selected(x, axis, keepdim, flatten, middle)


def median_is_inside_a_tie(x: Array, axis: int, flatten: bool) -> Array:
    rows = x.ravel() if flatten else np.moveaxis(x, axis, -1)
    return is_inside_a_tie(rows, (rows.shape[-1] + 1) // 2, -1)


def verify_index_of_out(x: Array, axis: int, flatten: bool, out: Array, indices: Array | None) -> Violations:
    if indices is None:
        return
    rows = x.ravel() if flatten else np.moveaxis(x, axis, -1)
    named, outside = _named(rows, indices.reshape(*rows.shape[:-1], 1), -1)
    yield "indices", outside.reshape(out.shape), "lies outside the axis"
    yield "indices", _differs(named.reshape(out.shape), out), _NOT_IN_OUT
