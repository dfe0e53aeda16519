"""Convolutions and pooling."""

from typing import Any

Ints = tuple[int, ...]


def _with_bias(out: Any, bias: Any) -> Any:
    if bias is not None and bias.shape != out.shape[1:2]:
        raise NotImplementedError("JAX's convolution has no bias of its own to refuse")
    return out if bias is None else out + bias.reshape(-1, *[1] * (out.ndim - 2))


def convolve(
    jax: Any, x: Any, filter: Any, bias: Any, strides: Ints, paddings: Ints, dilations: Ints, groups: int, ends: Ints
) -> Any:
    both_ends = list(zip(paddings, ends or paddings, strict=True))
    out = jax.lax.conv_general_dilated(x, filter, strides, both_ends, None, dilations, feature_group_count=groups)
    return _with_bias(out, bias)


def convolve_transposed(
    jax: Any,
    x: Any,
    filter: Any,
    bias: Any,
    strides: Ints,
    paddings: Ints,
    more: Ints,
    groups: int,
    dilations: Ints,
    ends: Ints,
) -> Any:
    """A convolution of x, with zeros between its elements, and the mirrored filter."""
    kernel = filter.shape[2:]
    by_group = filter.reshape(groups, -1, *filter.shape[1:]).swapaxes(1, 2)
    mirrored = jax.numpy.flip(by_group.reshape(-1, len(filter) // groups, *kernel), range(2, filter.ndim))
    both_ends = [
        (gap * (size - 1) - near, gap * (size - 1) - far + extra)
        for size, gap, near, far, extra in zip(kernel, dilations, paddings, ends or paddings, more, strict=True)
    ]
    ones = (1,) * len(kernel)
    out = jax.lax.conv_general_dilated(x, mirrored, ones, both_ends, strides, dilations, feature_group_count=groups)
    return _with_bias(out, bias)


def max_pool(jax: Any, x: Any, kernel: Ints, strides: Ints, paddings: Ints, dilations: Ints, ends: Ints) -> Any:
    both_ends = [(0, 0), (0, 0), *zip(paddings, ends or paddings, strict=True)]
    window = (1, 1, *kernel), (1, 1, *strides), both_ends
    return jax.lax.reduce_window(x, -jax.numpy.inf, jax.lax.max, *window, window_dilation=(1, 1, *dilations))
