"""Normalisations."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def rms_norm(x: Array, weight: Array | None, epsilon: float, begin_norm_axis: int = -1) -> tuple[Array, Array]:
    axes = tuple(range(x.ndim)[begin_norm_axis:])
    root = np.sqrt(np.mean(x * x, axis=axes, keepdims=True) + epsilon)
    return x / root * (1 if weight is None else weight), 1 / root.squeeze(axes)


def _moments(x: Array, axes: int | tuple[int, ...], count: int) -> tuple[Array, Array]:
    mean = x.sum(axes, keepdims=True) / count
    deviations = x - mean
    return mean, (deviations * deviations).sum(axes, keepdims=True) / count


def _affine(normalised: Array, weight: Array | None, bias: Array | None, axes_behind: int) -> Array:
    index = (..., *[None] * axes_behind)
    scaled = normalised if weight is None else normalised * weight[index]
    return scaled if bias is None else scaled + bias[index]


def layer_norm(
    x: Array, weight: Array | None, bias: Array | None, epsilon: float, begin_norm_axis: int = -1
) -> tuple[Array, Array, Array]:
    axes = tuple(range(x.ndim)[begin_norm_axis:])
    mean, variance = _moments(x, axes, math.prod(x.shape[begin_norm_axis:]))
    out = _affine((x - mean) / np.sqrt(variance + epsilon), weight, bias, 0)
    return out, mean.squeeze(axes), variance.squeeze(axes)


def group_norm(
    x: Array, weight: Array | None, bias: Array | None, epsilon: float, groups: int
) -> tuple[Array, Array, Array]:
    rows = x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)
    normalised, mean, variance = layer_norm(rows, None, None, epsilon)
    return _affine(normalised.reshape(x.shape), weight, bias, x.ndim - 2), mean, variance


def instance_norm(x: Array, weight: Array | None, bias: Array | None, epsilon: float) -> tuple[Array, Array, Array]:
    return group_norm(x, weight, bias, epsilon, x.shape[1])


def batch_norm(
    x: Array,
    running_mean: Array,
    running_var: Array,
    weight: Array | None,
    bias: Array | None,
    training: bool,
    epsilon: float,
) -> tuple[Array, Array, Array]:
    if training:
        mean, variance = _moments(x, (0, *range(2, x.ndim)), len(x) * math.prod(x.shape[2:]))
    else:
        mean, variance = (given.reshape(x.shape[1], *[1] * (x.ndim - 2)) for given in (running_mean, running_var))
    return _affine((x - mean) / np.sqrt(variance + epsilon), weight, bias, x.ndim - 2), mean.ravel(), variance.ravel()


def batch_norm_training(
    x: Array,
    weight: Array | None,
    bias: Array | None,
    running_mean: Array | None,
    running_var: Array | None,
    momentum: float,
    epsilon: float,
    unbiased: bool,
) -> tuple[Any, ...]:
    out, mean, variance = batch_norm(x, x, x, weight, bias, True, epsilon)
    saved = out, mean, variance, 1 / np.sqrt(variance + epsilon)
    if running_mean is None or running_var is None:
        return *saved, None, None
    count, kept = x.size // x.shape[1], x.dtype.type(momentum)
    estimate = variance * count / (count - unbiased)
    return *saved, kept * running_mean + (1 - kept) * mean, kept * running_var + (1 - kept) * estimate


# The budgets of the ops that subtract a mean. `by_statistic` and `by_channel` are indices that spread a statistic and a
# parameter over x. Only batch_norm has `training`: the others always compute their statistics.


def normalised_scale(
    x: Array,
    weight: Array | None,
    bias: Array | None,
    epsilon: float,
    out: Array,
    mean: Array,
    variance: Array,
    by_statistic: Any,
    by_channel: Any,
    smallest_normal: float,
    training: bool = True,
) -> Any:
    """The mean's rounding, in units of the deviation, shifts each element, and through the variance stretches it.

    The last term is for what underflows when the weight is folded into one factor. A variance taken as
    E[x * x] - E[x] ** 2 is off by a rounding of mean ** 2, and fails.
    """
    mean, variance = mean[by_statistic], variance[by_statistic]
    deviation = np.sqrt(variance + epsilon)
    shift = (abs(mean) + (np.sqrt(variance) if training else 0) + smallest_normal) / deviation
    stretch = 1 + training * abs(x - mean) / deviation
    gain = 1 if weight is None else abs(weight[by_channel])
    underflow = smallest_normal * (1 + abs(x) + abs(mean) + (0 if weight is None else gain))
    underflow = underflow + smallest_normal / deviation**3 * abs(x - mean) * gain  # of the squares
    return shift * stretch * gain + abs(out) + (0 if bias is None else abs(bias[by_channel])) + underflow


def sum_of_squares(
    mean: Array, variance: Array, count: int, by_statistic: Any, eps: float, narrowing: float, training: bool = True
) -> Any:
    """The sum of squared deviations from a mean that is four roundings off, with a margin of 4."""
    return 4 * count * (variance + (4 * eps * mean) ** 2)[by_statistic] * narrowing if training else 0


def folded_terms(
    x: Array,
    weight: Array | None,
    epsilon: float,
    mean: Array,
    variance: Array,
    by_statistic: Any,
    by_channel: Any,
    narrowing: float,
) -> Any:
    """A kernel may multiply x and the mean by 1 / deviation and by the weight, in either order, before it subtracts."""
    terms = (1 + abs(x) + abs(mean[by_statistic])) * np.fmax(1 / np.sqrt(variance[by_statistic] + epsilon), 1)
    return terms * (1 if weight is None else np.fmax(abs(weight[by_channel]), 1)) * narrowing
