"""Activations."""

import math
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import direction, like, widened, widening
from opcheck.backends.numpy_kernels._routines import exp, largest, log, summed
from opcheck.core.arrays import Array

_GELU_LINEAR, _GELU_CUBIC = math.sqrt(2 / math.pi), 0.044715

stanh = widening(lambda x, scale_a, scale_b: scale_b * np.tanh(scale_a * x))
stanh_grad = widening(lambda x, out_grad, scale_a, scale_b: out_grad * (scale_a * scale_b) / np.cosh(scale_a * x) ** 2)


@widening
def softmax(x: Array, axis: int) -> Any:
    weights = exp(x - largest(x, axis))
    return weights / summed(weights, axis)


softmax_grad = widening(lambda out, out_grad, axis: out * (out_grad - np.sum(out * out_grad, axis, keepdims=True)))


def stanh_double_grad(
    x: Array, out_grad: Array, x_grad_grad: Array, scale_a: float, scale_b: float
) -> tuple[Array, Array]:
    inner = scale_a * widened(x)
    tangent = widened(x_grad_grad) * (scale_a * scale_b) / np.cosh(inner) ** 2
    return like(x, -2 * scale_a * np.tanh(inner) * tangent * widened(out_grad)), like(x, tangent)


@widening
def log_softmax(x: Array, axis: int) -> Any:
    shifted = x - largest(x, axis)
    return shifted - log(summed(exp(shifted), axis))


log_softmax_grad = widening(lambda out, out_grad, axis: out_grad - np.exp(out) * np.sum(out_grad, axis, keepdims=True))


def _logistic(z: Array) -> Any:
    if np.iscomplexobj(z):  # a quotient by a complex infinity is NaN
        return np.where(z.real < 0, np.exp(z) / (1 + np.exp(z)), 1 / (1 + np.exp(-z)))
    return 1 / (1 + np.exp(-z))


sigmoid = widening(_logistic)
sigmoid_grad = widening(lambda out, out_grad: out_grad * (out * (1 - out)).conj())

logsigmoid = widening(lambda x: -np.logaddexp(0, -x))
logsigmoid_grad = widening(lambda x, out_grad: out_grad * _logistic(-x))

silu = widening(lambda x: x * _logistic(x))
silu_grad = widening(lambda x, out_grad: out_grad * (_logistic(x) * (1 + x * _logistic(-x))).conj())

swish = silu
swish_grad = silu_grad

mish = widening(lambda x: x * np.tanh(np.logaddexp(0, x)))


@widening
def mish_grad(x: Array, out_grad: Array) -> Any:
    gate = np.tanh(np.logaddexp(0, x))
    return out_grad * (gate + x * _logistic(x) * (1 - gate**2))


softplus = widening(lambda x, beta, threshold: np.where(beta * x > threshold, x, np.logaddexp(0, beta * x) / beta))


@widening
def softplus_grad(x: Array, out_grad: Array, beta: float, threshold: float) -> Any:
    return out_grad * np.where(beta * x > threshold, 1, _logistic(beta * x))


softsign = widening(lambda x: np.where(np.isinf(abs(x)), direction(x), x / (1 + abs(x))))


@widening
def softsign_grad(x: Array, out_grad: Array) -> Any:
    share = 1 / (1 + abs(x))
    if not np.iscomplexobj(x):
        return out_grad * share * share
    along = direction(x) * (direction(x).conj() * out_grad).real
    return (out_grad - along * (1 - share)) * share


@widening
def gelu(x: Array, approximate: bool) -> Any:
    from scipy import special

    odd = np.tanh(_GELU_LINEAR * (x + _GELU_CUBIC * x * x * x)) if approximate else special.erf(x / math.sqrt(2))
    return 0.5 * x * (1 + odd)


@widening
def gelu_grad(x: Array, out_grad: Array, approximate: bool) -> Any:
    from scipy import special

    # Past 40 the slope is 0 or 1, and the cube would overflow.
    z = np.clip(x, -40, 40)
    if approximate:
        odd = np.tanh(_GELU_LINEAR * (z + _GELU_CUBIC * z * z * z))
        slope = (1 - odd * odd) * _GELU_LINEAR * (1 + 3 * _GELU_CUBIC * z * z)
    else:
        odd, slope = special.erf(z / math.sqrt(2)), _GELU_LINEAR * np.exp(-z * z / 2)
    return out_grad * (1 + odd + z * slope) / 2
