"""Ops that rearrange images, sequences and spectra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = tuple[int, ...]


def _sources(channels: int, height: int, width: int, block: int, mode: str) -> tuple[Array, Array, Array]:
    """For each element of an image of this size, its place in the image that has a block's pixels as channels."""
    channel, row, column = np.indices((channels, height, width), sparse=True)
    pixel = row % block * block + column % block
    return channel * block**2 + pixel if mode == "CRD" else pixel * channels + channel, row // block, column // block


def pixel_shuffle(x: Array, upscale_factor: int, data_format: str, mode: str) -> Array:
    if data_format == "NHWC":
        return np.moveaxis(pixel_shuffle(np.moveaxis(x, -1, -3), upscale_factor, "NCHW", mode), -3, -1)
    block, (channels, height, width) = upscale_factor, x.shape[-3:]
    return x[..., *_sources(channels // block**2, height * block, width * block, block, mode)]


def pixel_unshuffle(x: Array, downscale_factor: int, data_format: str, mode: str) -> Array:
    if data_format == "NHWC":
        return np.moveaxis(pixel_unshuffle(np.moveaxis(x, -1, -3), downscale_factor, "NCHW", mode), -3, -1)
    block, (*images, channels, height, width) = downscale_factor, x.shape
    out = np.empty((*images, channels * block**2, height // block, width // block), x.dtype)
    out[..., *_sources(channels, height, width, block, mode)] = x
    return out


def center_crop_pad(x: Array, shape: Ints, axes: Ints) -> Array:
    for axis, length in zip(axes or range(x.ndim), shape, strict=True):
        rows = np.moveaxis(x, axis, 0)
        out, margin = np.zeros((length, *rows.shape[1:]), x.dtype), abs(length - len(rows)) // 2
        if length < len(rows):
            out[:] = rows[margin : margin + length]
        else:
            out[margin : margin + len(rows)] = rows
        x = np.moveaxis(out, 0, axis)
    return x


def reverse_sequence(x: Array, sequence_lens: Array, batch_axis: int, time_axis: int) -> Array:
    sequences = np.moveaxis(x, (batch_axis, time_axis), (0, 1))
    member, step = np.arange(len(sequences))[:, None], np.arange(sequences.shape[1])
    length = sequence_lens[:, None]
    out = sequences[member, np.where(step < length, length - 1 - step, step)]
    return np.moveaxis(np.asarray(out), (0, 1), (batch_axis, time_axis))


def _rolled_by_half(x: Array, axes: Ints, direction: int) -> Array:
    for axis in axes or range(x.ndim):
        n = x.shape[axis]
        x = x.take((np.arange(n) - direction * (n // 2)) % max(n, 1), axis)
    return x


def fftshift(x: Array, axes: Ints) -> Array:
    return _rolled_by_half(x, axes, 1)


def ifftshift(x: Array, axes: Ints) -> Array:
    return _rolled_by_half(x, axes, -1)
