"""Elementwise ops whose Paddle form broadcasts less than the spec's."""

import math
from typing import Any


def add_n(paddle: Any, x: list[Any]) -> Any:
    if len({tuple(one.shape) for one in x}) > 1:
        raise NotImplementedError("add_n takes tensors of one shape")
    return paddle.add_n(list(x))


def prelu(paddle: Any, x: Any, alpha: Any) -> Any:
    """It has one slope, or one for each channel, with the channels second or last. Else each element is a channel."""
    lengths = [1] * (x.ndim - alpha.ndim) + list(alpha.shape)
    count = math.prod(lengths)
    if alpha.ndim > x.ndim or min(lengths, default=1) < 0:
        raise NotImplementedError("the slopes cannot be told to be those of channels")
    if count == 1:
        return paddle.nn.functional.prelu(x, alpha.reshape([1]))
    for axis, layout in ((1, "NCHW"), (-1, "NHWC")):
        if x.ndim > 1 and count and lengths[axis] == count:
            return paddle.nn.functional.prelu(x, alpha.reshape([count]), layout)
    if min(x.shape) < 1:
        raise NotImplementedError("there is no channel")
    slopes = alpha.broadcast_to(x.shape).flatten()
    return paddle.nn.functional.prelu(x.reshape([1, -1]), slopes).reshape(x.shape)


def bitcast(paddle: Any, x: Any, dtype: str) -> Any:
    if dtype in ("uint16", "uint32", "uint64"):
        raise NotImplementedError(f"Paddle has no {dtype} tensors")
    if not paddle.in_dynamic_mode():
        raise NotImplementedError("a static program has no views")
    return paddle.view(x, dtype)
