"""Right kernels as people write them: textbook formulas in the tensor's own dtype, and gradients from the output."""

import math

import numpy as np
from scipy import special


def _in_float32(function, x):
    return function(x if x.itemsize > 2 else x.astype(np.float32)).astype(x.dtype)


def _like(x, values):
    return np.asarray(values).astype(x.dtype)


def sigmoid(x):
    return _like(x, 1 / (1 + np.exp(-x)))


def sigmoid_grad(out, out_grad):
    return _like(out, out_grad * out * (1 - out))


def silu(x):
    return _like(x, x / (1 + np.exp(-x)))


def silu_grad(x, out_grad):
    gate = sigmoid(x)
    return _like(x, out_grad * gate * (1 + x * (1 - gate)))


def softplus(x):
    return _like(x, np.maximum(x, 0) + np.log1p(np.exp(-abs(x))))


def softplus_grad(x, out, out_grad):
    return _like(x, out_grad * np.exp(x - out))


def logsigmoid(x):
    return -softplus(-x)


def logsigmoid_grad(x, out_grad):
    return _like(x, out_grad * (1 - sigmoid(x)))


def mish(x):
    return _like(x, x * np.tanh(np.log1p(np.exp(x))))


def mish_grad(x, out_grad):
    gate = np.tanh(np.log1p(np.exp(x)))
    return _like(x, out_grad * (gate + x * sigmoid(x) * (1 - gate * gate)))


def gelu(x):
    return _like(x, x / 2 * (1 + _in_float32(special.erf, _like(x, x / math.sqrt(2)))))


def gelu_grad(x, out_grad):
    share = (1 + _in_float32(special.erf, _like(x, x / math.sqrt(2)))) / 2
    return _like(x, out_grad * (share + x * np.exp(-x * x / 2) / math.sqrt(2 * math.pi)))


def elu(x, alpha):
    return _like(x, np.where(x > 0, x, alpha * np.expm1(x)))


def elu_grad(x, out, out_grad, alpha):
    return _like(x, np.where(x > 0, out_grad, out_grad * (out + alpha)))


def leaky_relu(x):
    return _like(x, np.maximum(x, 0.01 * x))


def leaky_relu_grad(x, out_grad):
    return _like(x, np.where(x >= 0, out_grad, 0.01 * out_grad))


def hardswish(x):
    return _like(x, np.where(x <= -3, 0, np.where(x >= 3, x, x * (x + 3) / 6)))


def hardswish_grad(x, out_grad):
    return _like(x, out_grad * np.where(x < -3, 0, np.where(x > 3, 1, (2 * x + 3) / 6)))


def hardsigmoid(x, slope, offset):
    return _like(x, np.minimum(np.maximum(slope * x + offset, 0), 1))


def hardsigmoid_grad(out, out_grad, slope, offset):
    return _like(out, np.where((out > 0) & (out < 1), slope * out_grad, 0))


def softshrink(x, threshold):
    return _like(x, x - np.minimum(np.maximum(x, -threshold), threshold))


def softshrink_grad(out, out_grad, threshold):
    return _like(out, np.where((out != 0) | (threshold == 0), out_grad, 0))


def softsign(x):
    return _like(x, np.where(np.isinf(x), np.sign(x), x / (1 + abs(x))))


def softsign_grad(out, out_grad):
    return _like(out, out_grad * (1 - abs(out)) ** 2)


def log_softmax(x, axis):
    return _in_float32(lambda values: special.log_softmax(values, axis) if values.size else values, x)


def log_softmax_grad(x, out_grad, axis):
    wide = np.float32 if x.itemsize == 2 else x.dtype
    weights = special.softmax(x.astype(wide), axis) if x.size else x
    return _like(x, out_grad - weights * out_grad.astype(wide).sum(axis, keepdims=True))


def expm1(x):
    return np.expm1(x)


def expm1_grad(out, out_grad):
    return _like(out, out_grad * (out + 1))


def log2(x):
    return _like(x, np.log(x) / math.log(2))


def log2_grad(x, out_grad):
    return _like(x, out_grad / (x * math.log(2)))


def rsqrt(x):
    return _like(x, 1 / np.sqrt(x))


def rsqrt_grad(out, out_grad):
    return _like(out, -0.5 * out_grad * out * out * out)


def asin(x):
    return np.arcsin(x)


def asin_grad(x, out_grad):
    return _like(x, out_grad / np.sqrt(1 - x * x))


def tan(x):
    return np.tan(x)


def tan_grad(x, out_grad):
    return _like(x, out_grad / np.cos(x) ** 2)


def logit(x):
    return _like(x, np.log(x) - np.log1p(-x))


def logit_grad(x, out_grad):
    return _like(x, out_grad / x + out_grad / (1 - x))


def logaddexp(x, y):
    return np.logaddexp(x, y)


def logaddexp_grad(x, y, out_grad):
    def summed(operand, other):
        terms = (out_grad / (1 + np.exp(other - operand))).astype(np.float64)
        padded = (1,) * (terms.ndim - operand.ndim) + operand.shape
        return _like(x, terms.sum(tuple(n for n, length in enumerate(padded) if length == 1))).reshape(operand.shape)

    return summed(x, y), summed(y, x)


def isclose(x, y, rtol, atol):
    return (x == y) | (np.isfinite(y) & np.isfinite(x) & (abs(x - y) <= _like(x, atol) + _like(x, rtol) * abs(y)))
