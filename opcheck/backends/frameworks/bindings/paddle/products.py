"""Products, and the variance with a correction."""

import inspect
from typing import Any

Ints = tuple[int, ...]


def linear(paddle: Any, x: Any, weight: Any, bias: Any, transpose_weight: bool) -> Any:
    return paddle.nn.functional.linear(x, weight.T if transpose_weight else weight, bias)


def tensordot(paddle: Any, x: Any, y: Any, x_axes: Ints, y_axes: Ints) -> Any:
    """Paddle reads an empty list of axes as no argument."""
    return paddle.tensordot(x, y, [list(x_axes), list(y_axes)] if x_axes else 0)


def corrected_var(paddle: Any, x: Any, axis: Ints, keepdim: bool, correction: float) -> Any:
    if "correction" not in inspect.signature(paddle.var).parameters:
        raise NotImplementedError("this release's var has no correction")
    return paddle.var(x, list(axis) or None, keepdim=keepdim, correction=correction)
