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
