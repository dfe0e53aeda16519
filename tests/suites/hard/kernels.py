import math

import numpy as np


def join(x, axis):
    return np.moveaxis(np.concatenate([np.moveaxis(one, axis, 0) for one in x]), 0, axis)


def join_grad(x, out_grad, axis):
    return np.split(out_grad, np.cumsum([one.shape[axis] for one in x])[:-1], axis)


def halves(x, parts):
    n = x.shape[-1] // parts
    return [x[..., part * n : (part + 1) * n] for part in range(parts)]


def halves_grad(out_grad, parts):
    return np.concatenate(out_grad, -1)


def centre(x, bias):
    out = x - x.sum(-1, keepdims=True) / x.shape[-1]
    return out if bias is None else out + bias


def centre_grad(bias, out_grad):
    return out_grad - out_grad.mean(-1, keepdims=True), None if bias is None else out_grad.sum(0)


def slide(x, filter, stride):
    out = np.zeros((x.shape[1] - filter.shape[1]) // stride + 1, x.dtype)
    for tap in range(filter.shape[1]):
        out += (filter[:, tap, None] * x[:, tap::stride][:, : len(out)]).sum(0)
    return out


def slide_grad(x, filter, out_grad, stride):
    x_grad, filter_grad = np.zeros_like(x), np.zeros_like(filter)
    for tap in range(filter.shape[1]):
        x_grad[:, tap::stride][:, : len(out_grad)] += filter[:, tap, None] * out_grad
        filter_grad[:, tap] = x[:, tap::stride][:, : len(out_grad)] @ out_grad
    return x_grad, filter_grad


def clamp(x, limit):
    return np.clip(x, -limit, limit)


def clamp_grad(x, out_grad, limit):
    return out_grad * (abs(x) < limit)


def error_function(x):
    return np.vectorize(math.erf, otypes=[x.dtype])(x)


def error_function_grad(x, out_grad):
    return out_grad * (2 / math.sqrt(math.pi)) * np.exp(-x * x)
