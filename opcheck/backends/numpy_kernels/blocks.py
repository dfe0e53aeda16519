"""Sliding blocks of images, as strided views of the padded images."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.core.arrays import Array

Pair = tuple[int, ...]


def _padded(images: Array, paddings: Pair) -> Array:
    return np.pad(images, [(0, 0), (0, 0), *((n, n) for n in paddings)])


def _blocks(padded: Array, kernel_sizes: Pair, strides: Pair, dilations: Pair) -> Array:
    """A view with the axes: batch, channel, row and column in the block, row and column of the block."""
    if min(*kernel_sizes, *strides, *dilations) < 1:
        raise ValueError("kernel sizes, strides and dilations must be positive")
    spans = tuple(dilation * (size - 1) + 1 for size, dilation in zip(kernel_sizes, dilations, strict=True))
    windows = sliding_window_view(padded, spans, (2, 3), writeable=True)
    chosen: Array = windows[:, :, :: strides[0], :: strides[1], :: dilations[0], :: dilations[1]]
    return chosen.transpose(0, 1, 4, 5, 2, 3)


def _columns_shape(blocks: Array) -> tuple[int, int, int]:
    return len(blocks), math.prod(blocks.shape[1:4]), math.prod(blocks.shape[4:])


def unfold(x: Array, kernel_sizes: Pair, strides: Pair, paddings: Pair, dilations: Pair) -> Array:
    blocks = _blocks(_padded(x, paddings), kernel_sizes, strides, dilations)
    return blocks.copy().reshape(_columns_shape(blocks))


def unfold_grad(x: Array, out_grad: Array, kernel_sizes: Pair, strides: Pair, paddings: Pair, dilations: Pair) -> Array:
    return _folded(out_grad, x.shape[2:], kernel_sizes, strides, paddings, dilations)


def _folded(x: Array, sizes: Pair, kernel_sizes: Pair, strides: Pair, paddings: Pair, dilations: Pair) -> Array:
    images = np.zeros((len(x), x.shape[1] // math.prod(kernel_sizes), *sizes), widened(x).dtype)
    padded = _padded(images, paddings)
    blocks = _blocks(padded, kernel_sizes, strides, dilations)
    if x.shape != _columns_shape(blocks):
        raise ValueError(f"these blocks make columns of the shape {_columns_shape(blocks)}, and x has {x.shape}")
    terms = widened(x).reshape(blocks.shape)
    for row, column in np.ndindex(*kernel_sizes):
        blocks[:, :, row, column] += terms[:, :, row, column]
    return like(x, padded[:, :, paddings[0] : paddings[0] + sizes[0], paddings[1] : paddings[1] + sizes[1]])


def fold(x: Array, output_sizes: Pair, kernel_sizes: Pair, strides: Pair, paddings: Pair, dilations: Pair) -> Array:
    if min(output_sizes) < 1:
        raise ValueError(f"output_sizes must be positive, and are {output_sizes}")
    return _folded(x, output_sizes, kernel_sizes, strides, paddings, dilations)


def fold_grad(out_grad: Array, kernel_sizes: Pair, strides: Pair, paddings: Pair, dilations: Pair) -> Array:
    return unfold(out_grad, kernel_sizes, strides, paddings, dilations)
