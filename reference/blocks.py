"""Sliding blocks of images."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Pair = tuple[int, ...]


@lru_cache(maxsize=4)  # a gradient asks for the same many times
def _pixels(sizes: Pair, kernel_sizes: Pair, strides: Pair, paddings: Pair, dilations: Pair) -> Array:
    """[place in a block, block] to a pixel's number in row-major order. One past the last stands for the padding."""
    rows, columns = (
        np.add.outer(np.arange(size) * dilation, np.arange(-padding, n + padding - dilation * (size - 1), stride))
        for n, size, stride, padding, dilation in zip(sizes, kernel_sizes, strides, paddings, dilations, strict=True)
    )
    row, column, (height, width) = rows[:, None, :, None], columns[None, :, None, :], sizes
    inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
    return np.where(inside, row * width + column, height * width).reshape(len(rows) * len(columns), -1)


def unfold(x: Array, kernel_sizes: Pair, strides: Pair, paddings: Pair, dilations: Pair) -> Array:
    batch, channels, height, width = x.shape
    pixels = _pixels((height, width), kernel_sizes, strides, paddings, dilations)
    images = np.zeros((batch, channels, height * width + 1), x.dtype)
    images[..., :-1] = x.reshape(batch, channels, height * width)
    return images[..., pixels].reshape(batch, channels * len(pixels), pixels.shape[1])


def fold(
    x: Array,
    output_sizes: Pair,
    kernel_sizes: Pair,
    strides: Pair,
    paddings: Pair,
    dilations: Pair,
    dtype_under_test: str = "",
) -> Array:
    pixels = _pixels(output_sizes, kernel_sizes, strides, paddings, dilations)
    batch, channels = len(x), x.shape[1] // len(pixels)
    images = np.zeros((batch, channels, output_sizes[0] * output_sizes[1] + 1), x.dtype)
    add = np.bitwise_or if dtype_under_test == "bool" else np.add
    add.at(np.moveaxis(images, -1, 0), pixels.ravel(), np.moveaxis(x.reshape(batch, channels, pixels.size), -1, 0))
    return images[..., :-1].reshape(batch, channels, *output_sizes)
