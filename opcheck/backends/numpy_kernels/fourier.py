"""Fourier transforms. Each backward kernel is the adjoint: the opposite transform with the same scale."""

from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from opcheck.core.arrays import Array

Axes = tuple[int, ...]
Norm = Literal["backward", "ortho", "forward"]
_OPPOSITE: dict[Norm, Norm] = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def _fft() -> Any:
    """SciPy's, since the reference has NumPy's. It is slow to import."""
    from scipy import fft

    return fft


def _checked(x: Array, axes: Axes) -> Axes:
    """Raises if an axis is out of range or listed twice."""
    return normalize_axis_tuple(axes, x.ndim)


def _fitted(x: Array, axis: int, length: int) -> Array:
    """Cut, or padded with zeros, along an axis."""
    padding = [(0, 0)] * x.ndim
    padding[axis] = (0, max(length - x.shape[axis], 0))
    return np.pad(x, padding).take(range(length), axis)


def fft_c2c(x: Array, axes: Axes, normalization: Norm, forward: bool) -> Array:
    if normalization not in _OPPOSITE:
        raise ValueError(f"unknown normalization {normalization}")
    if not axes:
        return x.copy()
    transform = _fft().fftn if forward else _fft().ifftn
    return np.asarray(transform(x, axes=_checked(x, axes), norm=normalization))


def fft_c2c_grad(out_grad: Array, axes: Axes, normalization: Norm, forward: bool) -> Array:
    return fft_c2c(out_grad, axes, _OPPOSITE[normalization], not forward)


def fft_r2c(x: Array, axes: Axes, normalization: Norm, forward: bool, onesided: bool) -> Any:
    if not onesided:
        return fft_c2c(x, axes, normalization, forward)
    if forward:
        return _fft().rfftn(x, axes=_checked(x, axes), norm=normalization)
    return _fft().rfftn(x, axes=_checked(x, axes), norm=_OPPOSITE[normalization]).conj()


def fft_r2c_grad(x: Array, out_grad: Array, axes: Axes, normalization: Norm, forward: bool, onesided: bool) -> Array:
    return fft_c2c_grad(_fitted(out_grad, axes[-1], x.shape[axes[-1]]), axes, normalization, forward).real


def fft_c2r(x: Array, axes: Axes, normalization: Norm, forward: bool, last_dim_size: int) -> Any:
    axes = _checked(x, axes)
    lengths = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size or 2 * (x.shape[axes[-1]] - 1)]
    if forward:
        return _fft().irfftn(x.conj(), lengths, axes, _OPPOSITE[normalization])
    return _fft().irfftn(x, lengths, axes, normalization)


def fft_c2r_grad(
    x: Array, out_grad: Array, axes: Axes, normalization: Norm, forward: bool, last_dim_size: int
) -> Array:
    half = fft_r2c(out_grad, axes, _OPPOSITE[normalization], not forward, onesided=True)
    # Every bin but the first and the middle one also stands for its mirror image.
    np.moveaxis(half, axes[-1], 0)[1 : (out_grad.shape[axes[-1]] + 1) // 2] *= 2
    return _fitted(half, axes[-1], x.shape[axes[-1]])


def _frames(x: Array, window: Array, n_fft: int, hop_length: int) -> Array:
    """[batch, frame, sample]."""
    if x.ndim != 2 or window.shape != (n_fft,) or hop_length < 1:
        raise ValueError(f"a window of {window.shape}, n_fft {n_fft} and a hop of {hop_length} do not fit {x.shape}")
    return np.lib.stride_tricks.sliding_window_view(x, n_fft, axis=1)[:, ::hop_length]


def stft(x: Array, window: Array, n_fft: int, hop_length: int, normalized: bool, onesided: bool) -> Any:
    frames = _frames(x, window, n_fft, hop_length) * window
    return fft_r2c(frames, (2,), "ortho" if normalized else "backward", True, onesided).mT


def stft_grad(
    x: Array, window: Array, out_grad: Array, n_fft: int, hop_length: int, normalized: bool, onesided: bool
) -> tuple[Array, Array]:
    frames = _frames(x, window, n_fft, hop_length)
    frames_grad = fft_r2c_grad(frames, out_grad.mT, (2,), "ortho" if normalized else "backward", True, onesided)
    x_grad = np.zeros(x.shape, x.dtype)
    for frame in range(frames.shape[1]):
        x_grad[:, frame * hop_length : frame * hop_length + n_fft] += frames_grad[:, frame] * window
    return x_grad, (frames_grad * frames).sum((0, 1))
