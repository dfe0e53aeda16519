import numpy as np


def scale(x, factor, negate):
    return x * (-factor if negate else factor)


def negated_scale(x, factor, negate):
    return -scale(x, factor, negate)


def precise_scale(x, factor, negate):
    return x * (-factor if negate else factor)


def root(x):
    return np.sqrt(np.abs(x))


def magnitude(values):
    return np.abs(values)


def smaller(x, y):
    return np.minimum(x, y)


def pick(x, index, ignore_index):
    ignored = index == ignore_index
    return np.where(ignored, 0, x[np.where(ignored, 0, index)])


def first(x):
    return np.fmin.reduce(x, -1)


def largest(x, axis):
    return x.max(axis, keepdims=True), x.argmax(axis, keepdims=True)


def verify_largest(x, axis, where):
    yield "where", np.take_along_axis(x, where, axis) < x.max(axis, keepdims=True), "is not the largest"


def total(x, bias=None):
    return x.sum(-1) + (0 if bias is None else bias)


def energy(x, weight, dtype_under_test):
    return (x * x).sum() * weight if weight else (x * x).sum() / len(x)


def fourier(x):
    return np.fft.fft(x)
