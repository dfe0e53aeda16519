"""Pooling beyond the plain windows: with indices, by norms, adaptive, global, and undone."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from opcheck.reference.windows import PADDING, Array, Ints, gathered, joined, lowest, window_places

Violations = Iterator[tuple[str, Array, str]]


def _plane_starts(shape: Ints, size: int, indexing: str) -> Any:
    """What an index counts before the plane [batch, channel] that it points into."""
    return (
        0 if indexing == "plane" else size * np.arange(shape[0] * shape[1]).reshape(*shape[:2], *[1] * len(shape[2:]))
    )


def _as_indices(places: Array, lengths: Ints, indexing: str) -> Array:
    if indexing != "tensor_column_major":
        return places
    by_column = np.arange(math.prod(lengths)).reshape(lengths, order="F").ravel()
    return np.where(places < 0, places, by_column[np.maximum(places, 0)])


def _largest(x: Array, places: Array, indexing: str = "plane") -> tuple[Array, Array]:
    windows = gathered(x, places, lowest(x))
    out = windows.max(-1)
    first = (((windows == out[..., None]) | (windows != windows)) & (places >= 0)).argmax(-1)
    indices = np.take_along_axis(_as_indices(places, x.shape[2:], indexing)[None, None], first[..., None], -1)[..., 0]
    return out, indices + _plane_starts(x.shape, math.prod(x.shape[2:]), indexing)


def _wrong_indices(x: Array, places: Array, out: Array, indices: Array, indexing: str = "plane") -> Violations:
    own = indices - _plane_starts(x.shape, math.prod(x.shape[2:]), indexing)
    named = (_as_indices(places, x.shape[2:], indexing) == own[..., None]) & (places >= 0)
    yield "indices", np.asarray(~named.any(-1)), "lies outside its window"
    element = np.take_along_axis(gathered(x, places, 0), named.argmax(-1)[..., None], -1)[..., 0]
    differs = (element != out) & ((element == element) | (out == out))
    yield "indices", differs, "names an element of x that differs from the one in out"


def max_pool_with_index(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    dilations: Ints,
    end_paddings: Ints,
    indexing: str,
) -> tuple[Array, Array]:
    places = window_places(x.shape[2:], kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    return _largest(x, places, indexing)


def verify_max_pool(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    dilations: Ints,
    end_paddings: Ints,
    indexing: str,
    out: Array,
    indices: Array,
) -> Violations:
    places = window_places(x.shape[2:], kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    return _wrong_indices(x, places, out, indices, indexing)


def _targets(indices: Array, output_size: Ints, indexing: str) -> Array:
    """Flat places in the whole output."""
    return np.ravel(indices + _plane_starts(indices.shape, math.prod(output_size), "tensor") * (indexing == "plane"))


def max_unpool(x: Array, indices: Array, output_size: Ints, indexing: str) -> Array:
    out = np.zeros((*x.shape[:2], *output_size), x.dtype)
    out.reshape(-1)[_targets(indices, output_size, indexing)] = x.ravel()
    return out


def contested(x: Array, indices: Array, output_size: Ints, indexing: str, out: Array) -> Array:
    """The places that are named more than once, for values that are not the same."""
    targets, values = _targets(indices, output_size, indexing), x.ravel()
    kept, found = out.ravel()[targets], np.zeros(out.size, bool)
    found[targets[~_is_same(kept, values) | (np.signbit(kept) != np.signbit(values))]] = True
    return found.reshape(out.shape)


def _is_same(one: Array, other: Array) -> Any:
    return (one == other) | ((one != one) & (other != other))


def has_repeats(indices: Array, output_size: Ints, indexing: str) -> bool:
    return bool(len(np.unique(_targets(indices, output_size, indexing))) < indices.size)


def verify_max_unpool(x: Array, indices: Array, output_size: Ints, indexing: str, out: Array) -> Violations:
    targets, wrong = _targets(indices, output_size, indexing), np.zeros(out.size, bool)
    wrong[targets] = True
    wrong[targets[_is_same(out.ravel()[targets], x.ravel())]] = False
    yield "out", wrong.reshape(out.shape), "is none of the elements of x whose index names it"


def _norm(windows: Array, order: float) -> Any:
    """Along the last axis. The largest size is factored out, so that no power leaves the range."""
    sizes = abs(windows)
    unit = sizes.max(-1, keepdims=True, where=np.isfinite(sizes), initial=0)
    unit[unit == 0] = 1
    return ((sizes / unit) ** order).sum(-1) ** (1 / sizes.dtype.type(order)) * unit[..., 0]


def lp_pool(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    norm_type: float,
    dilations: Ints,
    end_paddings: Ints,
    starts_inside: bool,
) -> Any:
    places = window_places(x.shape[2:], kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    return _norm(gathered(x, places, 0), norm_type)


def infinity_meets_nan(
    x: Array, kernel_size: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, dilations: Ints, end_paddings: Ints
) -> Any:
    """There hypot gives infinity, and a sum of squares NaN."""
    if not np.isnan(x).any():
        return False
    places = window_places(x.shape[2:], kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    return gathered(np.isinf(x), places, False).any(-1) & gathered(np.isnan(x), places, False).any(-1)


@lru_cache(maxsize=4)
def _adaptive_places(lengths: Ints, counts: Ints) -> Array:
    by_axis = []
    for length, count in zip(lengths, counts, strict=True):
        number = np.arange(count)[:, None]
        starts, stops = number * length // count, -(-(number + 1) * length // count)
        at = starts + np.arange((stops - starts).max())
        by_axis.append(np.where(at < stops, at, PADDING))
    return joined(by_axis, lengths)


def adaptive_avg_pool(x: Array, output_size: Ints) -> Any:
    places = _adaptive_places(x.shape[2:], output_size)
    return gathered(x, places, 0).sum(-1) / (places >= 0).sum(-1)


def adaptive_max_pool(x: Array, output_size: Ints) -> tuple[Array, Array]:
    return _largest(x, _adaptive_places(x.shape[2:], output_size))


def verify_adaptive_max_pool(x: Array, output_size: Ints, out: Array, indices: Array | None) -> Violations:
    if indices is not None:
        yield from _wrong_indices(x, _adaptive_places(x.shape[2:], output_size), out, indices)


def _planes(x: Array) -> Array:
    return x.reshape(*x.shape[:2], *[1] * (x.ndim - 2), math.prod(x.shape[2:]))


def global_avg_pool(x: Array) -> Any:
    return _planes(x).mean(-1)


def global_max_pool(x: Array) -> Any:
    return _planes(x).max(-1)


def global_lp_pool(x: Array, norm_type: float) -> Any:
    return _norm(_planes(x), norm_type)


def norm_slopes(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    norm_type: float,
    dilations: Ints,
    end_paddings: Ints,
    out: Array,
    out_grad: Array,
) -> Array:
    """Each term of the gradient is (x / out) ** (norm_type - 1). That power magnifies the saved out's rounding."""
    places = window_places(x.shape[2:], kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    terms = np.nan_to_num((abs(gathered(x, places, 0)) / out[..., None]) ** (norm_type - 1)) * abs(out_grad[..., None])
    total = np.zeros((*x.shape[:2], math.prod(x.shape[2:]) + 2), x.dtype)
    every: Any = slice(None)
    np.add.at(total, (every, every, places), terms)
    return (2 + 2 * abs(norm_type - 1)) * total[..., :-2].reshape(x.shape)


def usual_indices(rng: np.random.Generator, indices: Array, output_size: Ints, indexing: str) -> Array:
    """Mostly all different, as a pool without overlap gives them."""
    size, planes = math.prod(output_size), math.prod(indices.shape[:2])
    count = indices.size // max(planes, 1)
    if not 0 < count <= size or rng.random() < 0.2:
        return indices
    places = np.arange(count) * (size // count) + rng.integers(size // count, size=(planes, count))
    return rng.permuted(places, axis=1).reshape(indices.shape) + _plane_starts(indices.shape, size, indexing)
