import numpy as np


def join(x, axis):
    return np.concatenate(x, axis)


def halves(x, parts):
    return np.split(x, parts, -1)


def centre(x, bias):
    mean = x.mean(-1)
    return x - mean[:, None] + (0 if bias is None else bias), mean


def slide(x, filter, stride):
    starts = range(0, x.shape[1] - filter.shape[1] + 1, stride)
    return np.array([(x[:, start : start + filter.shape[1]] * filter).sum() for start in starts])


def clamp(x, limit):
    return np.where(x > limit, limit, np.where(x < -limit, -limit, x))


def error_function(x):
    from scipy.special import erf

    return erf(x)
