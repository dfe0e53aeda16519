"""Normalisations."""

from typing import Any


def layer_norm_of_axes(paddle: Any, x: Any, weight: Any, bias: Any, epsilon: float, begin_norm_axis: int) -> Any:
    """Paddle's layer keeps its parameters flat."""
    shape = x.shape[range(len(x.shape))[begin_norm_axis] :]
    flat = (one if one is None or one.shape != shape else one.flatten() for one in (weight, bias))
    return paddle.nn.functional.layer_norm(x, shape, *flat, epsilon)


def batch_norm_training_(
    paddle: Any, x: Any, weight: Any, bias: Any, mean: Any, variance: Any, momentum: float, epsilon: float
) -> Any:
    state = mean.detach(), variance.detach()
    return paddle.nn.functional.batch_norm(x, *state, weight, bias, True, momentum, epsilon)
