"""Slices and tensors of indices."""

from typing import Any

Ints = tuple[int, ...]


def select(xp: Any, x: Any, axis: int, index: int) -> Any:
    return x[(slice(None),) * range(x.ndim)[axis] + (index, ...)]


def strided_slice(xp: Any, x: Any, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Any:
    """The standard leaves bounds outside the array unspecified, so they are clamped first."""
    window = [slice(None)] * x.ndim
    for axis, start, end, stride in zip(axes, starts, ends, strides, strict=True):
        places = range(x.shape[axis])[start:end:stride]
        window[axis] = slice(places.start, places.stop if places.stop >= 0 else None, stride) if places else slice(0, 0)
    return x[tuple(window)]


def index(xp: Any, x: Any, indices: list[Any]) -> Any:
    """The standard indexes with arrays only if there is one for each axis."""
    return x[tuple(indices)]
