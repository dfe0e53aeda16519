"""Each fault needs one feature of a case file, so a case that loses the feature passes."""

import numpy as np

seen = []


def my_min(x, y):
    poisoned = 13 in seen
    seen.extend(x.flat[:1])
    is_wrong = poisoned or x is y or not x.flags.c_contiguous or x.size > 5000
    out = np.minimum(x, y)
    return out + 1 if is_wrong else np.where(x == 1234.5, x + 1, out)


def my_scale(x, factor):
    return x * x.dtype.type(4 if factor == 3 else factor)


def my_scale_(x, factor):
    x += 100


def my_scale_grad(out_grad, factor):
    return np.where(out_grad == 7, 0, out_grad * out_grad.dtype.type(factor))


def my_scale_double_grad(x_grad_grad, factor):
    return None, np.where(x_grad_grad == 9, 0, x_grad_grad * x_grad_grad.dtype.type(factor))


def my_scale_shape(x):
    return [1 if length == -1 else length for length in x]
