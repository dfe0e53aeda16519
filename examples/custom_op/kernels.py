"""Kernels for an op that opcheck does not know.

opcheck run my_rms_norm --specs examples/custom_op --backend examples/custom_op/kernels.py
"""

import numpy as np


def _wide(x):
    return x.astype(np.float64 if x.dtype == np.float64 else np.float32)


def _inverse_rms(x, epsilon):
    return 1 / np.sqrt(np.sum(x * x, -1, keepdims=True) / max(x.shape[-1], 1) + epsilon)


def my_rms_norm(x, weight, epsilon):
    out = _wide(x) * _inverse_rms(_wide(x), epsilon)
    return (out if weight is None else out * _wide(weight)).astype(x.dtype)


def my_rms_norm_grad(x, weight, out_grad, epsilon):
    inverse = _inverse_rms(_wide(x), epsilon)
    normed, upstream = _wide(x) * inverse, _wide(out_grad)
    scaled = upstream if weight is None else upstream * _wide(weight)
    x_grad = inverse * (scaled - normed * np.sum(scaled * normed, -1, keepdims=True) / max(x.shape[-1], 1))
    if weight is None:
        return x_grad.astype(x.dtype)
    return x_grad.astype(x.dtype), np.sum(upstream * normed, tuple(range(x.ndim - 1))).astype(x.dtype)
