"""Right kernels, as a user would write them.

opcheck run --all --backend examples/kernels.py
opcheck gradcheck --all --backend examples/kernels.py
"""

import numpy as np


def minimum(x, y):
    return np.minimum(x, y)


def minimum_grad(x, y, out_grad):
    to_x = x <= y
    return _unbroadcast(out_grad * to_x, x), _unbroadcast(out_grad * ~to_x, y)


def stanh(x, scale_a, scale_b):
    return scale_b * np.tanh(scale_a * x)


def stanh_grad(x, out_grad, scale_a, scale_b):
    return out_grad * scale_a * scale_b * (1 - np.tanh(scale_a * x) ** 2)


def fill_(x, value):
    x[...] = value


def fill_grad(x):
    return np.zeros_like(x)


def _unbroadcast(gradient, like):
    padded = (1,) * (gradient.ndim - like.ndim) + like.shape
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return gradient.sum(axes, dtype=np.float64).reshape(like.shape).astype(like.dtype)
