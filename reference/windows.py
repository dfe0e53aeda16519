"""Convolutions and pooling, over any number of axes: each window is gathered, then reduced."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = tuple[int, ...]
PADDING, _PAST_PADDING = -1, -2


def joined(by_axis: Iterable[Array], lengths: Ints) -> Array:
    """From each axis's [window, tap] to [*window, tap]: a flat index into the image, or the lowest negative mark."""
    rank = len(lengths)
    flat: Any = 0
    mark: Any = 0
    for axis, (at, length) in enumerate(zip(by_axis, lengths, strict=True)):
        shape = [1] * 2 * rank
        shape[axis], shape[rank + axis] = at.shape
        flat, mark = flat * length + at.reshape(shape), np.minimum(mark, at.reshape(shape))
    places: Array = np.where(mark < 0, mark, flat)
    return places.reshape(*places.shape[:rank], math.prod(places.shape[rank:]))


@lru_cache(maxsize=4)
def window_places(
    lengths: Ints, kernel: Ints, strides: Ints, paddings: Ints, dilations: Ints, ends: Ints, ceil_mode: bool = False
) -> Array:
    """For [*window, tap], a flat index into the image, or one of the two marks for what lies outside it."""
    by_axis = []
    for length, size, stride, padding, dilation, end in zip(
        lengths, kernel, strides, paddings, dilations or (1,) * len(kernel), ends or paddings, strict=True
    ):
        stop = length + padding + end - dilation * (size - 1)
        if ceil_mode:
            stop = min(stop + stride - 1, length + padding)
        at = np.arange(0, stop, stride)[:, None] - padding + dilation * np.arange(size)
        by_axis.append(np.where(at >= length + end, _PAST_PADDING, np.where((at < 0) | (at >= length), PADDING, at)))
    return joined(by_axis, lengths)


def gathered(x: Array, places: Array, fill: float) -> Array:
    """[batch, channel, *window, tap]."""
    size = math.prod(x.shape[2:])
    images = np.full((*x.shape[:2], size + 2), fill, x.dtype)
    images[..., :size] = x.reshape(*x.shape[:2], size)
    return images.take(places, 2)


def lowest(x: Array) -> float:
    return -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min


def with_bias(out: Array, bias: Array | None) -> Array:
    return out if bias is None else out + bias.reshape(-1, *[1] * (out.ndim - 2))


def before_bias(out: Array, bias: Array | None) -> Any:
    """The sum may be stored before the bias is added."""
    return 0 if bias is None else abs(with_bias(out, -bias))


def convolve(
    input: Array,
    filter: Array,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
    groups: int,
    bias: Array | None = None,
    end_paddings: Ints = (),
) -> Any:
    places = window_places(input.shape[2:], filter.shape[2:], strides, paddings, dilations, end_paddings)
    channels, windows, taps = filter.shape[1], math.prod(places.shape[:-1]), places.shape[-1]
    columns = gathered(input, places, 0).reshape(len(input), groups, channels, windows, taps)
    out = np.einsum("ngcwt,goct->ngow", columns, filter.reshape(groups, -1, channels, taps))
    return with_bias(out.reshape(len(input), len(filter), *places.shape[:-1]), bias)


def convolve_transposed(
    x: Array,
    filter: Array,
    bias: Array | None,
    strides: Ints,
    paddings: Ints,
    output_padding: Ints,
    groups: int,
    dilations: Ints,
    end_paddings: Ints,
) -> Any:
    """Each element of x adds its multiple of the filter to one window of the output."""
    lengths, by_axis = [], []
    for count, size, stride, padding, end, more, dilation in zip(
        x.shape[2:],
        filter.shape[2:],
        strides,
        paddings,
        end_paddings or paddings,
        output_padding,
        dilations,
        strict=True,
    ):
        lengths.append((count - 1) * stride + dilation * (size - 1) + 1 - padding - end + more)
        at = stride * np.arange(count)[:, None] - padding + dilation * np.arange(size)
        by_axis.append(np.where((at < 0) | (at >= lengths[-1]), PADDING, at))
    places, room = joined(by_axis, tuple(lengths)), math.prod(lengths) + 1  # the last place takes what is cropped
    channels, outs = len(filter) // groups, groups * filter.shape[1]
    images = x.reshape(len(x), groups, channels, math.prod(x.shape[2:]))
    terms = np.einsum("ngcw,gcot->ngowt", images, filter.reshape(groups, channels, filter.shape[1], -1))
    out = np.zeros(len(x) * outs * room, x.dtype)
    np.add.at(out, (np.arange(0, out.size, room)[:, None] + places.ravel() % room).ravel(), terms.ravel())
    return with_bias(out.reshape(-1, room)[:, :-1].reshape(len(x), outs, *lengths), bias)


def max_pool(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    dilations: Ints = (),
    end_paddings: Ints = (),
    starts_inside: bool = False,
) -> Any:
    """`starts_inside` only makes more calls valid."""
    places = window_places(x.shape[2:], kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    return gathered(x, places, lowest(x)).max(-1)


def avg_pool(
    x: Array,
    kernel_size: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    exclusive: bool,
    divisor_override: int = 0,
    dilations: Ints = (),
    end_paddings: Ints = (),
    starts_inside: bool = False,
) -> Any:
    places = window_places(x.shape[2:], kernel_size, strides, paddings, dilations, end_paddings, ceil_mode)
    count = divisor_override or (places > (PADDING if exclusive else _PAST_PADDING)).sum(-1)
    return gathered(x, places, 0).sum(-1) / count
