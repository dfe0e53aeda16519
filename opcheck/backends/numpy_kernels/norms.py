"""Normalisations."""

import math
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, unbroadcast, widened
from opcheck.backends.numpy_kernels._routines import summed
from opcheck.core.arrays import Array


def _as_rows(x: Array, begin_norm_axis: int, *parameters: Array | None) -> list[Any]:
    """x with its normalised axes joined into one, and the parameters as vectors."""
    shape = x.shape[range(x.ndim)[begin_norm_axis] :]
    for parameter in parameters:
        if parameter is not None and parameter.shape != shape:
            raise ValueError(f"a parameter of shape {parameter.shape} does not fit rows of {shape}")
    flat = (None if parameter is None else parameter.ravel() for parameter in parameters)
    return [x.reshape(*x.shape[:begin_norm_axis], math.prod(shape)), *flat]


def _shaped(gradients: tuple[Array, ...], *inputs: Array | None) -> tuple[Array, ...]:
    shapes = (one.shape for one in inputs if one is not None)
    return tuple(gradient.reshape(shape) for gradient, shape in zip(gradients, shapes, strict=True))


def rms_norm(x: Array, weight: Array | None, epsilon: float, begin_norm_axis: int = -1) -> tuple[Array, Array]:
    rows, weight = _as_rows(x, begin_norm_axis, weight)
    values = widened(rows)
    inv_var = ((summed(values * values, -1) / rows.shape[-1] + epsilon) ** -0.5)[..., 0]
    return like(x, values * inv_var[..., None] * (1 if weight is None else widened(weight))).reshape(x.shape), inv_var


def rms_norm_grad(
    x: Array, weight: Array | None, inv_var: Array, out_grad: Array, epsilon: float, begin_norm_axis: int = -1
) -> tuple[Array, ...]:
    rows, gain = _as_rows(x, begin_norm_axis, weight)
    normalised, upstream = widened(rows) * inv_var[..., None], widened(out_grad).reshape(rows.shape)
    weighted = upstream if gain is None else upstream * widened(gain)
    x_grad = inv_var[..., None] * (weighted - normalised * np.mean(weighted * normalised, axis=-1, keepdims=True))
    weight_grad = () if gain is None else (unbroadcast(upstream * normalised, gain),)
    return _shaped((like(x, x_grad), *weight_grad), x, weight)


def _check_parameters(length: int, *parameters: Array | None) -> None:
    for parameter in parameters:
        if parameter is not None and parameter.shape != (length,):
            raise ValueError(f"a parameter of shape {parameter.shape} does not fit a length of {length}")


def _statistics(values: Array, axes: int | tuple[int, ...]) -> tuple[Array, Array]:
    count = math.prod(np.take(values.shape, axes).ravel().tolist())
    mean = summed(values, axes) / count
    return mean, summed(np.square(values - mean), axes) / count


def _along(parameter: Array, x: Array, axis: int) -> Array:
    return widened(parameter).reshape(len(parameter), *[1] * (x.ndim - 1 - axis))


def _scaled(x: Array, normalised: Array, weight: Array | None, bias: Array | None, axis: int) -> Array:
    scaled = normalised if weight is None else normalised * _along(weight, x, axis)
    return like(x, scaled if bias is None else scaled + _along(bias, x, axis))


def _weighted(out_grad: Array, weight: Array | None, axis: int) -> Array:
    return widened(out_grad) if weight is None else widened(out_grad) * _along(weight, out_grad, axis)


def _through_statistics(weighted: Array, normalised: Array, axes: int | tuple[int, ...]) -> Any:
    """The gradient, less the parts that flow back through the mean and the variance."""
    return (
        weighted - weighted.mean(axes, keepdims=True) - normalised * (weighted * normalised).mean(axes, keepdims=True)
    )


def _parameter_grads(
    normalised: Array, out_grad: Array, weight: Array | None, bias: Array | None, axis: int
) -> tuple[Array, ...]:
    others = tuple(one for one in range(out_grad.ndim) if one != axis)
    terms = ((weight, widened(out_grad) * normalised), (bias, widened(out_grad)))
    return tuple(like(parameter, term.sum(others)) for parameter, term in terms if parameter is not None)


def layer_norm(
    x: Array, weight: Array | None, bias: Array | None, epsilon: float, begin_norm_axis: int = -1
) -> tuple[Array, Array, Array]:
    rows, weight, bias = _as_rows(x, begin_norm_axis, weight, bias)
    mean, variance = _statistics(widened(rows), -1)
    normalised = (widened(rows) - mean) * (variance + epsilon) ** -0.5
    return _scaled(rows, normalised, weight, bias, rows.ndim - 1).reshape(x.shape), mean[..., 0], variance[..., 0]


def layer_norm_grad(
    x: Array,
    weight: Array | None,
    bias: Array | None,
    mean: Array,
    variance: Array,
    out_grad: Array,
    epsilon: float,
    begin_norm_axis: int = -1,
) -> tuple[Array, ...]:
    rows, gain, shift = _as_rows(x, begin_norm_axis, weight, bias)
    last, inverse, upstream = rows.ndim - 1, 1 / np.sqrt(variance[..., None] + epsilon), out_grad.reshape(rows.shape)
    normalised = (widened(rows) - mean[..., None]) * inverse
    x_grad = inverse * _through_statistics(_weighted(upstream, gain, last), normalised, last)
    return _shaped((like(x, x_grad), *_parameter_grads(normalised, upstream, gain, shift, last)), x, weight, bias)


def _by_group(x: Array, groups: int) -> Array:
    if groups < 1 or x.shape[1] % groups:
        raise ValueError(f"{x.shape[1]} channels do not make {groups} groups")
    return widened(x).reshape(len(x), groups, math.prod(x.shape[1:]) // groups)


def group_norm(
    x: Array, weight: Array | None, bias: Array | None, epsilon: float, groups: int
) -> tuple[Array, Array, Array]:
    _check_parameters(x.shape[1], weight, bias)
    normalised, mean, variance = layer_norm(_by_group(x, groups), None, None, epsilon)
    return _scaled(x, normalised.reshape(x.shape), weight, bias, 1), mean, variance


def group_norm_grad(
    x: Array,
    weight: Array | None,
    bias: Array | None,
    mean: Array,
    variance: Array,
    out_grad: Array,
    epsilon: float,
    groups: int,
) -> tuple[Array, ...]:
    inverse = 1 / np.sqrt(variance[..., None] + epsilon)
    normalised = (_by_group(x, groups) - mean[..., None]) * inverse
    x_grad = inverse * _through_statistics(_by_group(_weighted(out_grad, weight, 1), groups), normalised, 2)
    return like(x, x_grad.reshape(x.shape)), *_parameter_grads(normalised.reshape(x.shape), out_grad, weight, bias, 1)


def batch_norm(
    x: Array,
    running_mean: Array,
    running_var: Array,
    weight: Array | None,
    bias: Array | None,
    training: bool,
    epsilon: float,
) -> tuple[Array, Array, Array]:
    _check_parameters(x.shape[1], running_mean, running_var, weight, bias)
    if training:
        mean, variance = _statistics(widened(x), (0, *range(2, x.ndim)))
    else:
        mean, variance = _along(running_mean, x, 1), _along(running_var, x, 1)
    normalised = (widened(x) - mean) * (variance + epsilon) ** -0.5
    return _scaled(x, normalised, weight, bias, 1), mean.flatten(), variance.flatten()


def batch_norm_grad(
    x: Array,
    weight: Array | None,
    bias: Array | None,
    mean: Array,
    variance: Array,
    out_grad: Array,
    training: bool,
    epsilon: float,
) -> tuple[Array | None, ...]:
    inverse = 1 / np.sqrt(_along(variance, x, 1) + epsilon)
    normalised, weighted = (widened(x) - _along(mean, x, 1)) * inverse, _weighted(out_grad, weight, 1)
    if training:
        weighted = _through_statistics(weighted, normalised, (0, *range(2, x.ndim)))
    return like(x, inverse * weighted), None, None, *_parameter_grads(normalised, out_grad, weight, bias, 1)
