"""Elementwise ops, transforms, copies and the basic layers."""

from typing import Any

Ints = tuple[int, ...]


def matmul(xp: Any, x: Any, y: Any, transpose_x: bool, transpose_y: bool) -> Any:
    x = xp.matrix_transpose(x) if transpose_x and x.ndim > 1 else x
    return xp.matmul(x, xp.matrix_transpose(y) if transpose_y and y.ndim > 1 else y)


def fft_c2r(xp: Any, x: Any, axes: Ints, normalization: str, last_dim_size: int) -> Any:
    lengths = (*(x.shape[axis] for axis in axes[:-1]), last_dim_size) if last_dim_size else None
    return xp.fft.irfftn(x, s=lengths, axes=axes, norm=normalization)


def move_axes(xp: Any, x: Any, perm: Ints) -> Any:
    return xp.moveaxis(x, perm, tuple(range(len(perm))))


def slice_each(xp: Any, x: Any, axes: Ints, starts: Ints, ends: Ints) -> Any:
    """The standard leaves bounds outside the array unspecified, so they are clamped first."""
    window = [slice(None)] * x.ndim
    for axis, start, end in zip(axes, starts, ends, strict=True):
        first, stop, _ = slice(start, end).indices(x.shape[axis])
        window[axis] = slice(first, stop) if first < stop else slice(0, 0)
    return x[tuple(window)]


def gather_nd(xp: Any, x: Any, index: Any) -> Any:
    if index.shape[-1] != x.ndim:
        raise NotImplementedError("the standard indexes with arrays only if there is one for each axis")
    return x[tuple(xp.unstack(index, axis=-1))]
