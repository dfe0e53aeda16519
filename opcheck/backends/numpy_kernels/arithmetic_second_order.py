"""The backward kernels of arithmetic's backward kernels. `x_grad_grad` is a direction in x."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, lowered_power, placed, unbroadcast, widened
from opcheck.core.arrays import Array

Three = tuple[Array, Array, Array]


class _Binary:
    """A binary op's operands and directions, aligned and widened."""

    def __init__(self, x: Array, y: Array, out_grad: Array, x_way: Array, y_way: Array, axis: int) -> None:
        self._originals, self._placed, self._out_grad = (x, y), placed(x, y, axis), out_grad
        self.x, self.y = map(widened, self._placed)
        self.dx, self.dy = map(widened, placed(x_way, y_way, axis))

    def gradients(self, tangent: Any, by_x: Any = 0, by_y: Any = 0) -> Three:
        """The results, given the output's directional derivative and its partial derivatives in x and y."""
        upstream = widened(self._out_grad)
        x_grad, y_grad = (
            unbroadcast(upstream * np.conj(slope), operand, original)
            for slope, operand, original in zip((by_x, by_y), self._placed, self._originals, strict=True)
        )
        return x_grad, y_grad, like(self._out_grad, np.broadcast_to(tangent, upstream.shape))


def add_double_grad(
    x: Array, y: Array, out_grad: Array, x_grad_grad: Array, y_grad_grad: Array, axis: int, alpha: complex = 1
) -> Three:
    at = _Binary(x, y, out_grad, x_grad_grad, y_grad_grad, axis)
    return at.gradients(at.dx + alpha * at.dy)


def subtract_double_grad(
    x: Array, y: Array, out_grad: Array, x_grad_grad: Array, y_grad_grad: Array, axis: int, alpha: complex = 1
) -> Three:
    return add_double_grad(x, y, out_grad, x_grad_grad, -y_grad_grad, axis, alpha)


def minus_double_grad(x: Array, y: Array, out_grad: Array, x_grad_grad: Array, y_grad_grad: Array) -> Three:
    return subtract_double_grad(x, y, out_grad, x_grad_grad, y_grad_grad, -1)


def multiply_double_grad(
    x: Array, y: Array, out_grad: Array, x_grad_grad: Array, y_grad_grad: Array, axis: int
) -> Three:
    at = _Binary(x, y, out_grad, x_grad_grad, y_grad_grad, axis)
    return at.gradients(at.dx * at.y + at.x * at.dy, at.dy, at.dx)


def divide_double_grad(
    x: Array, y: Array, out_grad: Array, x_grad_grad: Array, y_grad_grad: Array, axis: int, rounding_mode: str = "none"
) -> Three:
    at = _Binary(x, y, out_grad, x_grad_grad, y_grad_grad, axis)
    if rounding_mode != "none":
        return at.gradients(0)
    quotient = at.x / at.y
    by_y = (2 * quotient * at.dy - at.dx) / at.y / at.y
    return at.gradients((at.dx - quotient * at.dy) / at.y, -at.dy / at.y / at.y, by_y)


def pow_double_grad(x: Array, y: Array, out_grad: Array, x_grad_grad: Array, y_grad_grad: Array, axis: int) -> Three:
    at = _Binary(x, y, out_grad, x_grad_grad, y_grad_grad, axis)
    value, lower, lowest = (lowered_power(at.x, at.y, drop) for drop in (0, 1, 2))
    log = np.log(np.where(at.x == 0, 1, at.x))  # at zero, every term that has the logarithm vanishes
    mixed = lower * (1 + at.y * log)
    by_x = np.where(at.y * (at.y - 1) == 0, 0, at.y * (at.y - 1) * lowest) * at.dx + mixed * at.dy
    return at.gradients(at.y * lower * at.dx + value * log * at.dy, by_x, mixed * at.dx + value * log * log * at.dy)


def scale_double_grad(
    x: Array, x_grad_grad: Array, scale: complex, bias: complex, bias_after_scale: bool
) -> tuple[Array, Array]:
    return np.zeros_like(x), like(x, widened(x_grad_grad) * scale)


def lerp_double_grad(
    x: Array, y: Array, weight: Array, out_grad: Array, x_grad_grad: Array, y_grad_grad: Array, weight_grad_grad: Array
) -> tuple[Array, Array, Array, Array]:
    upstream, dx, dy, dw = map(widened, (out_grad, x_grad_grad, y_grad_grad, weight_grad_grad))
    tangent = dx + widened(weight) * (dy - dx) + dw * (widened(y) - widened(x))
    return (
        unbroadcast(-upstream * dw.conj(), x),
        unbroadcast(upstream * dw.conj(), y),
        unbroadcast(upstream * (dy - dx).conj(), weight),
        like(out_grad, tangent),
    )
