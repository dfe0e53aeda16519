"""Kernels that pass `allclose` on random input, and are wrong.

opcheck run --all --backend examples/faulty_kernels.py
"""

import numpy as np


def minimum(x, y):
    return np.where(x < y, x, y)


def fmin(x, y):
    return np.fmin(x.astype(np.float64), y.astype(np.float64)).astype(x.dtype)


def softmax(x, axis):
    weights = np.exp(x.astype(np.float64))
    return (weights / weights.sum(axis, keepdims=True)).astype(x.dtype)
