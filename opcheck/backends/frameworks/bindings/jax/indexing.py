"""Slices, scatters, padding and tensors of indices."""

from collections.abc import Iterable
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

Ints = tuple[int, ...]

_UPDATES = {"assign": "set", "add": "add", "mul": "multiply", "amax": "max", "amin": "min"}
_PAD_MODES = {"replicate": "edge", "circular": "wrap"}


def _subscript(x: Any, axes: Iterable[int], parts: Iterable[Any]) -> tuple[Any, ...]:
    named = dict(zip(normalize_axis_tuple(tuple(axes), x.ndim), parts, strict=True))
    return tuple(named.get(axis, slice(None)) for axis in range(x.ndim))


def _window(x: Any, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> tuple[Any, ...]:
    return _subscript(x, axes, (slice(*bounds) for bounds in zip(starts, ends, strides, strict=True)))


def strided_slice(jax: Any, x: Any, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Any:
    return x[_window(x, axes, starts, ends, strides)]


def slice_scatter(jax: Any, x: Any, value: Any, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Any:
    return x.at[_window(x, axes, starts, ends, strides)].set(value)


def select_scatter(jax: Any, x: Any, values: Any, axis: int, index: int) -> Any:
    return x.at[_subscript(x, [axis], [index])].set(values)


def index(jax: Any, x: Any, indices: list[Any], axes: Ints) -> Any:
    return x[_subscript(x, axes or range(len(indices)), indices)]


def index_put(jax: Any, x: Any, indices: list[Any], value: Any, accumulate: bool, axes: Ints) -> Any:
    return _updated(x, _subscript(x, axes or range(len(indices)), indices), value, "add" if accumulate else "assign")


def index_copy(jax: Any, x: Any, index: Any, source: Any, axis: int) -> Any:
    return x.at[_subscript(x, [axis], [index])].set(source)


def index_fill(jax: Any, x: Any, index: Any, axis: int, value: complex, negative_indices: bool) -> Any:
    return x.at[_subscript(x, [axis], [index])].set(jax.numpy.asarray(value, x.dtype))


def masked_fill(jax: Any, x: Any, mask: Any, value: complex) -> Any:
    return jax.numpy.where(mask, jax.numpy.asarray(value, x.dtype), x)


def _updated(x: Any, subscript: tuple[Any, ...], values: Any, reduce: str) -> Any:
    if reduce == "mean":
        raise NotImplementedError("JAX has no scatter that takes a mean")
    return getattr(x.at[subscript], _UPDATES[reduce])(values)


def put_along_axis(jax: Any, arr: Any, indices: Any, values: Any, axis: int, reduce: str, negative: bool) -> Any:
    """numpy.put_along_axis only assigns."""
    places = list(jax.numpy.indices(indices.shape, sparse=True))
    places[axis] = indices
    return _updated(arr, tuple(places), values, reduce)


def scatter_nd(jax: Any, x: Any, index: Any, updates: Any, reduce: str, negative: bool) -> Any:
    return _updated(x, jax.numpy.unstack(index, axis=-1), updates, reduce)


def pad(jax: Any, x: Any, paddings: Ints, pad_value: complex, mode: str = "constant") -> Any:
    widths = list(zip(paddings[::2], paddings[1::2], strict=True))
    if mode == "constant":
        return jax.numpy.pad(x, widths, constant_values=pad_value)
    return jax.numpy.pad(x, widths, _PAD_MODES.get(mode, mode))
