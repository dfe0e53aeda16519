"""Convolutions and pooling, over any number of axes: each window is gathered, then reduced."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = tuple[int, ...]
_PADDING, _PAST_PADDING = -1, -2


@lru_cache(maxsize=4)
def _places(lengths: Ints, kernel: Ints, strides: Ints, paddings: Ints, dilations: Ints, ceil_mode: bool) -> Array:
    """For [*window, tap], a flat index into the image, or one of the two marks for what lies outside it."""
    rank = len(lengths)
    flat: Any = 0
    outside: Any = False
    past: Any = False
    for axis, (length, size, stride, padding, dilation) in enumerate(
        zip(lengths, kernel, strides, paddings, dilations, strict=True)
    ):
        spare = length + 2 * padding - dilation * (size - 1) - 1
        starts = np.arange(0, spare + (stride if ceil_mode else 1), stride) - padding
        shape = [1] * 2 * rank
        shape[axis], shape[rank + axis] = len(starts), size
        at = (starts[:, None] + dilation * np.arange(size)).reshape(shape)
        flat, outside, past = flat * length + at, outside | (at < 0) | (at >= length), past | (at >= length + padding)
    places = np.where(past, _PAST_PADDING, np.where(outside, _PADDING, flat))
    return places.reshape(*places.shape[:rank], math.prod(kernel))


def _gathered(x: Array, places: Array, fill: float) -> Array:
    """[batch, channel, *window, tap]."""
    size = math.prod(x.shape[2:])
    images = np.full((*x.shape[:2], size + 2), fill, x.dtype)
    images[..., :size] = x.reshape(*x.shape[:2], size)
    return images.take(places, 2)


def convolve(input: Array, filter: Array, strides: Ints, paddings: Ints, dilations: Ints, groups: int) -> Any:
    places = _places(input.shape[2:], filter.shape[2:], strides, paddings, dilations, False)
    channels, windows, taps = filter.shape[1], math.prod(places.shape[:-1]), places.shape[-1]
    columns = _gathered(input, places, 0).reshape(len(input), groups, channels, windows, taps)
    out = np.einsum("ngcwt,goct->ngow", columns, filter.reshape(groups, -1, channels, taps))
    return out.reshape(len(input), len(filter), *places.shape[:-1])


def max_pool(x: Array, kernel_size: Ints, strides: Ints, paddings: Ints, ceil_mode: bool) -> Any:
    places = _places(x.shape[2:], kernel_size, strides, paddings, (1,) * len(strides), ceil_mode)
    return _gathered(x, places, -np.inf).max(-1)


def avg_pool(x: Array, kernel_size: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, exclusive: bool) -> Any:
    places = _places(x.shape[2:], kernel_size, strides, paddings, (1,) * len(strides), ceil_mode)
    return _gathered(x, places, 0).sum(-1) / (places > (_PADDING if exclusive else _PAST_PADDING)).sum(-1)
