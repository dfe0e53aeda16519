"""Convolutions and pooling. Each takes one strided slice of the padded input for each tap of the window."""

import itertools
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.backends.numpy_kernels._routines import larger
from opcheck.core.arrays import Array

Ints = tuple[int, ...]
_FEW_TAPS = 64  # a convolution with more goes window by window, if those are fewer


class _Windows:
    def __init__(
        self,
        x: Array,
        rank: int,
        kernel: Ints,
        strides: Ints,
        paddings: Ints,
        dilations: Ints,
        ends: Ints,
        ceil_mode: bool = False,
    ) -> None:
        if x.ndim != rank + 2 or len(kernel) != rank or min(*kernel, *strides, *dilations) < 1:
            raise ValueError(f"a window {kernel} with strides {strides} and dilations {dilations} misfits {x.shape}")
        self._x, self._extents = x, []
        self._padded_shape, self.counts = list(x.shape[:2]), []
        self._axes = list(zip(kernel, strides, dilations, strict=True))
        for length, (size, stride, gap), near, far in zip(
            x.shape[2:], self._axes, paddings, ends or paddings, strict=True
        ):
            spare = near + length + far - gap * (size - 1) - 1
            steps = -(-spare // stride) if ceil_mode else spare // stride
            if steps < 0:
                raise ValueError(f"a window {kernel} is larger than the padded input {x.shape}")
            steps -= ceil_mode and steps * stride >= near + length
            self.counts.append(steps + 1)
            self._extents.append(near + length + far)
            self._padded_shape.append(near + length + far + max(steps * stride - spare, 0))
        self.has_many_taps = math.prod(kernel) > max(math.prod(self.counts), _FEW_TAPS)
        self._inside: Any = (..., *(slice(start, start + n) for start, n in zip(paddings, x.shape[2:], strict=True)))

    @cached_property
    def taps(self) -> list[Any]:
        """For each tap, its place in every window."""
        axes = zip(self._axes, self.counts, strict=True)
        return _slices([(size, gap, count, stride) for (size, stride, gap), count in axes])

    @cached_property
    def patches(self) -> list[Any]:
        """For each window, the places of its taps."""
        axes = zip(self._axes, self.counts, strict=True)
        return _slices([(count, stride, size, gap) for (size, stride, gap), count in axes])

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
        counted[self._inside if exclusive else tuple(map(slice, self._extents))] = 1
        return sum(counted[tap] for tap in self.taps)


def _slices(axes: list[tuple[int, int, int, int]]) -> list[Any]:
    """Each axis has so many slices, so far apart, of so many elements, with this step."""
    by_axis = [
        [slice(n * apart, n * apart + (length - 1) * step + 1, step) for n in range(count)]
        for count, apart, length, step in axes
    ]
    return [(..., *slices) for slices in itertools.product(*by_axis)]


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
    total: Any
    if windows.has_many_taps:
        rows = np.moveaxis(weights, 0, 3)
        total = np.stack([(rows * _by_group(padded[at], groups)[:, :, None]).sum((3, 4)) for at in windows.patches], -1)
    else:
        total = sum(weight @ _by_group(padded[tap], groups) for weight, tap in zip(weights, windows.taps, strict=True))
    return np.reshape(total, (len(x), len(filter), *windows.counts))


def _convolved_grad(x: Array, filter: Array, out_grad: Array, groups: int, windows: _Windows) -> tuple[Array, Array]:
    padded, x_grad, upstream = windows.padded(0), windows.filled(0), _by_group(out_grad, groups)
    if windows.has_many_taps:
        rows = np.moveaxis(_filter_taps(x, filter, groups), 0, 3)
        filter_grad = np.zeros_like(rows)
        for number, at in enumerate(windows.patches):
            share = upstream[..., number, None, None]
            x_grad[at] += (share * rows.conj()).sum(2).reshape(padded[at].shape)
            filter_grad += (share * _by_group(padded[at], groups).conj()[:, :, None]).sum(0)
        return windows.unpadded(x_grad), like(filter, filter_grad.reshape(filter.shape))
    for weight, tap in zip(_filter_taps(x, filter, groups), windows.taps, strict=True):
        x_grad[tap] += (weight.conj().mT @ upstream).reshape(padded[tap].shape)
    by_tap = [(upstream @ _by_group(padded[tap], groups).conj().mT).sum(0) for tap in windows.taps]
    return windows.unpadded(x_grad), like(filter, np.stack(by_tap, -1).reshape(filter.shape))


def _convolution(rank: int) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def forward(
        input: Array,
        filter: Array,
        bias: Array | None,
        strides: Ints,
        paddings: Ints,
        dilations: Ints,
        groups: int,
        end_paddings: Ints,
    ) -> Array:
        windows = _Windows(input, rank, filter.shape[2:], strides, paddings, dilations, end_paddings)
        total = _convolved(input, filter, groups, windows)
        if bias is not None and bias.shape != filter.shape[:1]:
            raise ValueError(f"a bias {bias.shape} does not fit a filter {filter.shape}")
        return like(input, total if bias is None else total + widened(bias).reshape(-1, *[1] * rank))

    def backward(
        input: Array,
        filter: Array,
        bias: Array | None,
        out_grad: Array,
        strides: Ints,
        paddings: Ints,
        dilations: Ints,
        groups: int,
        end_paddings: Ints,
    ) -> tuple[Array, Array, Array | None]:
        windows = _Windows(input, rank, filter.shape[2:], strides, paddings, dilations, end_paddings)
        bias_grad = None if bias is None else like(bias, widened(out_grad).sum((0, *range(2, rank + 2))))
        return *_convolved_grad(input, filter, out_grad, groups, windows), bias_grad

    return forward, backward


conv2d, conv2d_grad = _convolution(2)
conv3d, conv3d_grad = _convolution(3)


def max_pool2d(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    dilations: Ints,
    end_paddings: Ints,
    starts_inside: bool,
) -> Array:
    windows = _Windows(x, 2, kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    padded = windows.padded(np.iinfo(x.dtype).min if x.dtype.kind in "iu" else -np.inf)
    best = padded[windows.taps[0]]
    for tap in windows.taps[1:]:
        best = larger(best, padded[tap])
    return like(x, best)


def max_pool2d_grad(
    x: Array,
    out: Array,
    out_grad: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    dilations: Ints,
    end_paddings: Ints,
    starts_inside: bool,
) -> Array:
    """Each window's gradient goes to the first of its largest elements."""
    windows = _Windows(x, 2, kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    padded, x_grad, unspent = windows.padded(np.nan), windows.filled(0), widened(out_grad)
    for tap in windows.taps:
        wins = padded[tap] == widened(out)
        x_grad[tap] += np.where(wins, unspent, 0)
        unspent = np.where(wins, 0, unspent)
    return windows.unpadded(x_grad)


def avg_pool2d(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    exclusive: bool,
    divisor_override: int,
    dilations: Ints,
    end_paddings: Ints,
    starts_inside: bool,
) -> Array:
    windows = _Windows(x, 2, kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    padded = windows.padded(0)
    return like(x, sum(padded[tap] for tap in windows.taps) / (divisor_override or windows.divisors(exclusive)))


def avg_pool2d_grad(
    x: Array,
    out_grad: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    exclusive: bool,
    divisor_override: int,
    dilations: Ints,
    end_paddings: Ints,
    starts_inside: bool,
) -> Array:
    windows = _Windows(x, 2, kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    x_grad, share = windows.filled(0), widened(out_grad) / (divisor_override or windows.divisors(exclusive))
    for tap in windows.taps:
        x_grad[tap] += share
    return windows.unpadded(x_grad)
