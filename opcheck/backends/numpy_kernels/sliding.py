"""Convolutions and pooling. Each takes one strided slice of the padded input for each tap of the window."""

import itertools
import math
from typing import Any

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, widened

Ints = tuple[int, ...]


class _Windows:
    def __init__(
        self, x: Array, rank: int, kernel: Ints, strides: Ints, paddings: Ints, dilations: Ints, ceil_mode: bool = False
    ) -> None:
        if x.ndim != rank + 2 or len(kernel) != rank or min(*kernel, *strides, *dilations) < 1:
            raise ValueError(f"a window {kernel} with strides {strides} and dilations {dilations} misfits {x.shape}")
        self._x, self._paddings = x, paddings
        self._padded_shape, self.counts = list(x.shape[:2]), []
        slices = []
        for length, size, stride, padding, gap in zip(x.shape[2:], kernel, strides, paddings, dilations, strict=True):
            spare = length + 2 * padding - gap * (size - 1) - 1
            if spare < 0:
                raise ValueError(f"a window {kernel} is larger than the padded input {x.shape}")
            steps = -(-spare // stride) if ceil_mode else spare // stride
            self.counts.append(steps + 1)
            self._padded_shape.append(length + 2 * padding + max(steps * stride - spare, 0))
            slices.append([slice(tap * gap, tap * gap + steps * stride + 1, stride) for tap in range(size)])
        self.taps: list[Any] = [(..., *tap) for tap in itertools.product(*slices)]
        self._inside: Any = (..., *(slice(start, start + n) for start, n in zip(paddings, x.shape[2:], strict=True)))

    def filled(self, value: float) -> Array:
        return np.full(self._padded_shape, value, widened(self._x[:0]).dtype)

    def padded(self, fill: float) -> Array:
        result = self.filled(fill)
        result[self._inside] = self._x
        return result

    def unpadded(self, gradient: Array) -> Array:
        return like(self._x, gradient[self._inside])

    def divisors(self, exclusive: bool) -> Any:
        counted = np.zeros(self._padded_shape[2:], np.float32)
        with_padding = tuple(
            slice(n + 2 * padding) for padding, n in zip(self._paddings, self._x.shape[2:], strict=True)
        )
        counted[self._inside if exclusive else with_padding] = 1
        return sum(counted[tap] for tap in self.taps)


def _by_group(values: Array, groups: int) -> Array:
    """[batch, group, channel, place]."""
    return widened(values).reshape(len(values), groups, values.shape[1] // groups, math.prod(values.shape[2:]))


def _filter_taps(x: Array, filter: Array, groups: int) -> Array:
    """[tap, group, out channel, in channel]."""
    if groups < 1 or len(filter) % groups or x.shape[1] != groups * filter.shape[1]:
        raise ValueError(f"a filter {filter.shape} in {groups} groups does not fit an input {x.shape}")
    return np.moveaxis(widened(filter).reshape(groups, len(filter) // groups, filter.shape[1], -1), 3, 0)


def _convolved(x: Array, filter: Array, groups: int, windows: _Windows) -> Array:
    padded, weights = windows.padded(0), _filter_taps(x, filter, groups)
    total: Any = sum(weight @ _by_group(padded[tap], groups) for weight, tap in zip(weights, windows.taps, strict=True))
    return like(x, total.reshape(len(x), len(filter), *windows.counts))


def _convolved_grad(x: Array, filter: Array, out_grad: Array, groups: int, windows: _Windows) -> tuple[Array, Array]:
    padded, x_grad, upstream = windows.padded(0), windows.filled(0), _by_group(out_grad, groups)
    for weight, tap in zip(_filter_taps(x, filter, groups), windows.taps, strict=True):
        x_grad[tap] += (weight.mT @ upstream).reshape(padded[tap].shape)
    by_tap = [(upstream @ _by_group(padded[tap], groups).mT).sum(0) for tap in windows.taps]
    return windows.unpadded(x_grad), like(filter, np.stack(by_tap, -1).reshape(filter.shape))


def conv2d(input: Array, filter: Array, strides: Ints, paddings: Ints, dilations: Ints, groups: int) -> Array:
    return _convolved(input, filter, groups, _Windows(input, 2, filter.shape[2:], strides, paddings, dilations))


def conv3d(input: Array, filter: Array, strides: Ints, paddings: Ints, dilations: Ints, groups: int) -> Array:
    return _convolved(input, filter, groups, _Windows(input, 3, filter.shape[2:], strides, paddings, dilations))


def conv2d_grad(
    input: Array, filter: Array, out_grad: Array, strides: Ints, paddings: Ints, dilations: Ints, groups: int
) -> tuple[Array, Array]:
    windows = _Windows(input, 2, filter.shape[2:], strides, paddings, dilations)
    return _convolved_grad(input, filter, out_grad, groups, windows)


def conv3d_grad(
    input: Array, filter: Array, out_grad: Array, strides: Ints, paddings: Ints, dilations: Ints, groups: int
) -> tuple[Array, Array]:
    windows = _Windows(input, 3, filter.shape[2:], strides, paddings, dilations)
    return _convolved_grad(input, filter, out_grad, groups, windows)


def max_pool2d(x: Array, kernel_size: Ints, strides: Ints, paddings: Ints, ceil_mode: bool) -> Array:
    windows = _Windows(x, 2, kernel_size, strides, paddings, (1, 1), ceil_mode)
    padded = windows.padded(-np.inf)
    best = padded[windows.taps[0]]
    for tap in windows.taps[1:]:
        best = np.maximum(best, padded[tap])
    return like(x, best)


def max_pool2d_grad(
    x: Array, out: Array, out_grad: Array, kernel_size: Ints, strides: Ints, paddings: Ints, ceil_mode: bool
) -> Array:
    """Each window's gradient goes to the first of its largest elements."""
    windows = _Windows(x, 2, kernel_size, strides, paddings, (1, 1), ceil_mode)
    padded, x_grad, unspent = windows.padded(np.nan), windows.filled(0), widened(out_grad)
    for tap in windows.taps:
        wins = padded[tap] == widened(out)
        x_grad[tap] += np.where(wins, unspent, 0)
        unspent = np.where(wins, 0, unspent)
    return windows.unpadded(x_grad)


def avg_pool2d(x: Array, kernel_size: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, exclusive: bool) -> Array:
    windows = _Windows(x, 2, kernel_size, strides, paddings, (1, 1), ceil_mode)
    padded = windows.padded(0)
    return like(x, sum(padded[tap] for tap in windows.taps) / windows.divisors(exclusive))


def avg_pool2d_grad(
    x: Array, out_grad: Array, kernel_size: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, exclusive: bool
) -> Array:
    windows = _Windows(x, 2, kernel_size, strides, paddings, (1, 1), ceil_mode)
    x_grad, share = windows.filled(0), widened(out_grad) / windows.divisors(exclusive)
    for tap in windows.taps:
        x_grad[tap] += share
    return windows.unpadded(x_grad)
