"""Fourier transforms, each built from the plain complex transform along one axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def c2c(x: Array, axes: tuple[int, ...], normalization: str, forward: bool) -> Array:
    for axis in axes:
        length = x.real.dtype.type(x.shape[axis])
        x = np.fft.fft(x, axis=axis) if forward else np.fft.fft(x.conj(), axis=axis).conj()
        if normalization == "ortho":
            x = x / np.sqrt(length)
        elif normalization == ("forward" if forward else "backward"):
            x = x / length
    return x


def r2c(x: Array, axes: tuple[int, ...], normalization: str, forward: bool, onesided: bool) -> Array:
    spectrum = c2c(x + 0j, axes, normalization, forward)
    return spectrum.take(np.arange(x.shape[axes[-1]] // 2 + 1), axes[-1]) if onesided else spectrum


def c2r(x: Array, axes: tuple[int, ...], normalization: str, forward: bool, last_dim_size: int) -> Array:
    length = last_dim_size or 2 * (x.shape[axes[-1]] - 1)
    half = np.moveaxis(c2c(x, axes[:-1], normalization, forward), axes[-1], 0)[: length // 2 + 1]
    whole = np.zeros((length, *half.shape[1:]), half.dtype)
    bins = np.arange(len(half))
    whole[-bins] = half.conj()
    whole[bins] = half
    # Taking the real part drops the imaginary parts of the bins that are their own mirror image.
    return np.moveaxis(c2c(whole, (0,), normalization, forward).real, 0, axes[-1])


def stft(x: Array, window: Array, n_fft: int, hop_length: int, normalized: bool, onesided: bool) -> Array:
    starts = np.arange(0, x.shape[1] - n_fft + 1, hop_length)
    frames = x[:, np.arange(n_fft)[:, None] + starts] * window[:, None]
    spectra = c2c(frames + 0j, (1,), "ortho" if normalized else "backward", forward=True)
    return spectra[:, : n_fft // 2 + 1] if onesided else spectra


def _windowed_frames(x: Array, window: Array, hop_length: int) -> Any:
    """As [batch, n_fft, frames]."""
    frames = np.lib.stride_tricks.sliding_window_view(x, len(window), 1)[:, ::hop_length]
    return (frames * window).swapaxes(1, 2)


def stft_intermediates(x: Array, window: Array, n_fft: int, hop_length: int) -> Any:
    """Bluestein's algorithm convolves at up to four times the length, and divides by that last."""
    return 8 * n_fft * abs(_windowed_frames(x, window, hop_length)).sum(1, keepdims=True)


def stft_scale(
    x: Array, window: Array, n_fft: int, normalized: bool, hop_length: int, out: Array, smallest_normal: float
) -> Any:
    """The bound of the accuracy model `fft`, for each frame.

    Each of about log(n_fft) passes rounds terms as large as the frame's norm. Rounded twiddle factors leak some of
    the largest bin into the others, and each term may underflow.
    """
    norm = np.sqrt((_windowed_frames(x, window, hop_length) ** 2).sum(1, keepdims=True) / (n_fft if normalized else 1))
    leakage = abs(out).max(1, keepdims=True, initial=-np.inf) / 8
    return (1 + np.log(n_fft)) / 3 * (abs(out) + norm) + leakage + n_fft * smallest_normal
