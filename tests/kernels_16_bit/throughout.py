"""Kernels that round every step to the tensors' dtype, sums included. They are right only if they say so."""

import numpy as np


def _sum(terms, axis=-1):
    if not terms.shape[axis]:
        return terms.sum(axis, keepdims=True)
    return np.add.accumulate(terms, axis, terms.dtype).take([-1], axis)


def softmax(x, axis):
    weights = np.exp(x - x.astype(np.float32).max(axis, keepdims=True, initial=-np.inf).astype(x.dtype))
    return weights / _sum(weights, axis)


def softmax_grad(out, out_grad, axis):
    return out * (out_grad - _sum(out * out_grad, axis))


def _inverse_root(x, epsilon):
    number = x.dtype.type
    return number(1) / np.sqrt(_sum(x * x) / number(x.shape[-1]) + number(epsilon))


def rms_norm(x, weight, epsilon):
    z = x * _inverse_root(x, epsilon)
    return z if weight is None else z * weight


def rms_norm_grad(x, weight, out_grad, epsilon):
    inverse = _inverse_root(x, epsilon)
    z, a = x * inverse, out_grad if weight is None else out_grad * weight
    x_grad = inverse * (a - z * (_sum(a * z) / x.dtype.type(x.shape[-1])))
    return x_grad if weight is None else (x_grad, _sum((out_grad * z).reshape(-1, x.shape[-1]), 0)[0])


def gelu(x):
    from scipy.special import erf

    number = x.dtype.type
    return np.asarray(x * number(0.5) * (number(1) + erf((x * number(0.5**0.5)).astype(np.float32)).astype(x.dtype)))


def matmul(x, y):
    if x.ndim != 2 or y.ndim != 2:
        raise NotImplementedError
    return _sum(x[:, None] * y.T)[..., 0].copy()


def matmul_grad(x, y, out_grad):
    if x.ndim != 2 or y.ndim != 2:
        raise NotImplementedError
    return matmul(out_grad, y.T), matmul(x.T, out_grad)


def cross_entropy(logits, label, ignore_index, reduction):
    counted = label != ignore_index
    shifted = logits - logits.astype(np.float32).max(1, keepdims=True).astype(logits.dtype)
    losses = np.log(_sum(np.exp(shifted))[:, 0]) - shifted[np.arange(len(label)), label * counted]
    losses = np.where(counted, losses, logits.dtype.type(0))
    return (
        losses
        if reduction == "none"
        else _sum(losses)[0] / logits.dtype.type(counted.sum() if reduction == "mean" else 1)
    )
