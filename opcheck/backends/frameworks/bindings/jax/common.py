"""Elementwise ops, transforms, copies and the basic layers."""

from typing import Any

from numpy.lib.array_utils import normalize_axis_index

Ints = tuple[int, ...]
_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def matmul(jax: Any, x: Any, y: Any, transpose_x: bool, transpose_y: bool) -> Any:
    return jax.numpy.matmul(x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y)


def fft_r2c(jax: Any, x: Any, axes: Ints, normalization: str, forward: bool, onesided: bool) -> Any:
    fft = jax.numpy.fft
    if not onesided:
        return (fft.fftn if forward else fft.ifftn)(x, axes=axes, norm=normalization)
    if forward:
        return fft.rfftn(x, axes=axes, norm=normalization)
    return fft.rfftn(x, axes=axes, norm=_OPPOSITE[normalization]).conj()


def fft_c2r(jax: Any, x: Any, axes: Ints, normalization: str, forward: bool, last_dim_size: int) -> Any:
    lengths = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size] if last_dim_size else None
    if forward:
        return jax.numpy.fft.irfftn(x.conj(), lengths, axes, _OPPOSITE[normalization])
    return jax.numpy.fft.irfftn(x, lengths, axes, normalization)


def flatten(jax: Any, x: Any, start_axis: int, stop_axis: int) -> Any:
    start, stop = (normalize_axis_index(axis, x.ndim) for axis in (start_axis, stop_axis))
    return jax.lax.collapse(x, start, stop + 1)


def slice_each(jax: Any, x: Any, axes: Ints, starts: Ints, ends: Ints) -> Any:
    window = [slice(None)] * x.ndim
    for axis, start, end in zip(axes, starts, ends, strict=True):
        window[axis] = slice(start, end)
    return x[tuple(window)]


def gather_nd(jax: Any, x: Any, index: Any) -> Any:
    return x[jax.numpy.unstack(index, axis=-1)]


def scatter(jax: Any, x: Any, index: Any, updates: Any) -> Any:
    return x.at[index].set(updates)


def index_add(jax: Any, x: Any, index: Any, add_value: Any, axis: int) -> Any:
    return x.at[(slice(None),) * normalize_axis_index(axis, x.ndim) + (index,)].add(add_value)
