"""Convolutions and pooling."""

from typing import Any

Ints = tuple[int, ...]


def _function(paddle: Any, name: str, axes: int) -> Any:
    if not (function := getattr(paddle.nn.functional, name.format(axes), None)):
        raise NotImplementedError(f"Paddle has no {name.format(axes)}")
    return function


def _both_ends(paddings: Ints, ends: Ints) -> list[int]:
    return [one for pair in zip(paddings, ends, strict=True) for one in pair] if ends else list(paddings)


def convolve(
    paddle: Any, x: Any, filter: Any, bias: Any, strides: Ints, paddings: Ints, dilations: Ints, groups: int, ends: Ints
) -> Any:
    function = _function(paddle, "conv{}d", len(paddings))
    return function(x, filter, bias, list(strides), _both_ends(paddings, ends), list(dilations), groups)


def convolve_transposed(
    paddle: Any,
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
    function = _function(paddle, "conv{}d_transpose", len(paddings))
    padding = _both_ends(paddings, ends)
    return function(x, filter, bias, list(strides), padding, list(more), groups=groups, dilation=list(dilations))


def deformable_conv(
    paddle: Any, x: Any, offset: Any, filter: Any, mask: Any, bias: Any, window: tuple[Ints, ...], groups: Ints
) -> Any:
    return paddle.vision.ops.deform_conv2d(x, offset, filter, bias, *map(list, window), *groups, mask)


def max_pool_with_index(paddle: Any, x: Any, kernel: Ints, strides: Ints, paddings: Ints, ceil_mode: bool) -> Any:
    """Paddle's indices are int32."""
    pool = _function(paddle, "max_pool{}d", len(kernel))
    out, indices = pool(x, list(kernel), list(strides), list(paddings), return_mask=True, ceil_mode=ceil_mode)
    return out, indices.astype("int64")


def adaptive_max_pool(paddle: Any, x: Any, output_size: Ints) -> Any:
    pool = _function(paddle, "adaptive_max_pool{}d", len(output_size))
    out, indices = pool(x, output_size[0] if len(output_size) == 1 else list(output_size), return_mask=True)
    return out, indices.astype("int64")


def lp_pool(paddle: Any, x: Any, kernel: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, order: float) -> Any:
    pool = _function(paddle, "lp_pool{}d", len(kernel))
    return pool(x, float(order), list(kernel), list(strides), list(paddings), ceil_mode=ceil_mode)


def max_unpool(paddle: Any, x: Any, indices: Any, output_size: Ints) -> Any:
    """It wants a window from which the output follows."""
    axes = list(zip(x.shape[2:], output_size, strict=False))
    if not all(0 < length <= size for length, size in axes):
        raise NotImplementedError("no window is known to give this output")
    strides = [size // length for length, size in axes]
    kernel = [size - (length - 1) * (size // length) for length, size in axes]
    return _function(paddle, "max_unpool{}d", len(output_size))(x, indices, kernel, strides)


def global_avg_pool(paddle: Any, x: Any) -> Any:
    return _function(paddle, "adaptive_avg_pool{}d", x.ndim - 2)(x, 1)
