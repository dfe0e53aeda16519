"""Normalisations."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def rms_norm(x: Array, weight: Array | None, epsilon: float) -> tuple[Array, Array]:
    root = np.sqrt(np.mean(x * x, axis=-1, keepdims=True) + epsilon)
    return x / root * (1 if weight is None else weight), 1 / root[..., 0]


def _moments(x: Array, axes: int | tuple[int, ...], count: int) -> tuple[Array, Array]:
    mean = x.sum(axes, keepdims=True) / count
    deviations = x - mean
    return mean, (deviations * deviations).sum(axes, keepdims=True) / count


def _affine(normalised: Array, weight: Array | None, bias: Array | None, axes_behind: int) -> Array:
    index = (..., *[None] * axes_behind)
    scaled = normalised if weight is None else normalised * weight[index]
    return scaled if bias is None else scaled + bias[index]


def layer_norm(x: Array, weight: Array | None, bias: Array | None, epsilon: float) -> tuple[Array, Array, Array]:
    mean, variance = _moments(x, -1, x.shape[-1])
    return _affine((x - mean) / np.sqrt(variance + epsilon), weight, bias, 0), mean[..., 0], variance[..., 0]


def group_norm(
    x: Array, weight: Array | None, bias: Array | None, epsilon: float, groups: int
) -> tuple[Array, Array, Array]:
    rows = x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)
    normalised, mean, variance = layer_norm(rows, None, None, epsilon)
    return _affine(normalised.reshape(x.shape), weight, bias, x.ndim - 2), mean, variance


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
