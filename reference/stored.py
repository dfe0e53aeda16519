"""What right 16-bit kernels store in 16 bits on the way: the rules `stored` and `gradient_stored` of the catalogue.

Each function gives, for every element of a result, the total size of those values as they reach it. A value under the
smallest normal number is rounded as coarsely as that number.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_DEVIATIONS = 3  # times the 2-norm of the sizes is seven deviations of the sum of their rounding errors


def _summed(sizes: Array, axis: Any, copies: Any = 1) -> Any:
    """The worst case of a few values that are rounded apart, and the quadrature of many.

    A value that has several `copies` rounds as they do, so its square counts that often.
    """
    squares = (copies * sizes * sizes).sum(axis, keepdims=True)
    return np.fmin(sizes.sum(axis, keepdims=True), _DEVIATIONS * np.sqrt(squares))


def _weighted(sizes: Array, upstream: Array, axis: Any) -> Any:
    """For a sum of rounded values times the upstream gradient. Equal values round alike, so only its signs cancel."""
    return np.fmax(_summed(sizes * abs(upstream), axis), abs((sizes * upstream).sum(axis, keepdims=True)))


def _softmax(x: Array, axis: Any) -> Any:
    weights = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return weights / weights.sum(axis, keepdims=True)


def _exp_error(sizes: Array, eps: float) -> Any:
    """The relative error of exp(t), in roundings, where t has the error of rounding values of this size."""
    return np.expm1(np.fmin(sizes * (eps / 2), 50)) / (eps / 2)


def _spread(upstream: Array, x: Array, axis: tuple[int, ...]) -> Array:
    """A reduction's result or upstream gradient, with the dimensions that it has dropped."""
    reduced = {one % x.ndim for one in axis} if axis else range(x.ndim)
    return np.reshape(upstream, [1 if one in reduced else length for one, length in enumerate(x.shape)])


def softmax_grad(out: Array, out_grad: Array, axis: int, smallest_normal: float) -> Any:
    """y * (v - sum(y * v)) is taken from the saved y, which is rounded, and may have been so twice."""
    saved = 2 * np.fmax(out, smallest_normal)
    common = (out * out_grad).sum(axis, keepdims=True)
    return saved * abs(out_grad - common) + out * _weighted(saved, out_grad, axis)


def log_softmax(x: Array, axis: Any) -> Any:
    """The exponentials, their sum and its logarithm."""
    return 2 - np.log(_softmax(x, axis).max(axis, keepdims=True, initial=0))


def log_softmax_grad(x: Array, out: Array, out_grad: Array, axis: int, eps: float) -> Any:
    """v - exp(y) * sum(v) is taken from the saved y, whose absolute error is a relative one of exp(y)."""
    error = _exp_error(abs(out) + log_softmax(x, axis), eps)
    return np.exp(out) * (error + 1) * abs(out_grad.sum(axis, keepdims=True))


def logsumexp_grad(x: Array, out: Array, out_grad: Array, axis: tuple[int, ...], eps: float) -> Any:
    """v * exp(x - y) is taken from the saved y. The difference, the exponential and the product are stored too."""
    saved = _spread(out, x, axis)
    error = _exp_error(abs(saved) + abs(x - saved) + logsumexp(x, axis), eps)
    return abs(_spread(out_grad, x, axis)) * np.exp(x - saved) * (error + 1)


def logsumexp(x: Array, axis: tuple[int, ...]) -> Any:
    return log_softmax(x, axis or None)


def logaddexp_grad(x: Array, y: Array, out: Array, derivative: Array, eps: float) -> Any:
    """The slope is an exponential of x - y, or of x less the saved output."""
    return np.fmin(derivative * _exp_error(abs(out) + 2 * abs(x - y), eps), 2 / eps)


def gammaincc_grad(x: Array, y: Array, derivative: Array, eps: float) -> Any:
    """The slope is exp((x - 1) * log(y) - y - lgamma(x)). Each term is stored, and so is each partial sum."""
    from scipy.special import gammaln

    return derivative * _exp_error(5 * abs((x - 1) * np.log(y)) + 2 * y + 2 * abs(gammaln(x)), eps)


def variance_grad(
    x: Array, out_grad: Array, axis: tuple[int, ...], count: int, unbiased: bool, correction: float = 1
) -> Any:
    """2 * v * (x - mean) / n: the mean, the difference, 2 / n and its product with v."""
    mean = x.sum(axis or None, keepdims=True) / count
    return (
        2
        * abs(_spread(out_grad, x, axis))
        * (2 * abs(mean) + 3 * abs(x - mean))
        / max(count - unbiased * correction, 0.5)
    )


def p_norm_grad(x: Array, out: Array, out_grad: Array, porder: float, axis: tuple[int, ...]) -> Any:
    """v * (|x| / out) ** (p - 1): the saved output, whose rounding the power magnifies, two powers and a quotient."""
    if porder in (0, 1, np.inf, -np.inf):
        return 0
    slope = (abs(x) / _spread(out, x, axis)) ** (porder - 1)
    return abs(_spread(out_grad, x, axis)) * slope * (2 if porder == 2 else 3 + abs(porder - 1))


# The normalisations. z is the normalised value, and a the upstream gradient times the weight.


def normalised(out: Array, weight: Array | None, by_channel: Any, smallest_normal: float, bias: Any = None) -> Any:
    """The inverse deviation is stored, z before the weight scales it, and the product before a bias is added."""
    scaled = abs(out if bias is None else out - bias[by_channel])
    return (2 if bias is None else 3) * (
        scaled + smallest_normal * (1 + (0 if weight is None else abs(weight[by_channel])))
    )


def batch_norm(
    weight: Array | None,
    bias: Array | None,
    training: bool,
    epsilon: float,
    out: Array,
    mean: Array,
    variance: Array,
    by_channel: Any,
    smallest_normal: float,
) -> Any:
    """In training one kernel saves the statistics, and another reads them. The mean's rounding shifts each z.

    Else the inverse deviation is computed from a 16-bit variance, and the root and its inverse may be stored.
    """
    common = normalised(out, weight, by_channel, smallest_normal, bias)
    if not training:
        return common + 2 * abs(out if bias is None else out - bias[by_channel])
    shift = 2 * (abs(mean) + smallest_normal) / np.sqrt(variance + epsilon) * (1 if weight is None else abs(weight))
    return common + shift[by_channel]


def _row_gradient(z: Array, a: Array, offset: Any, axes: Any, centred: bool, eps: float, smallest_normal: float) -> Any:
    """For a - mean(a) - z * mean(a * z), which is the gradient of x times the deviation.

    Each a and each z is stored, and so is the saved inverse deviation, which scales z and the result. The saved mean
    shifts every z by a rounding of `offset`, its size in deviations.
    """
    count = math.prod(np.take(z.shape, axes).ravel().tolist())
    sizes = np.fmax(abs(a), smallest_normal)
    level, slope = a.sum(axes, keepdims=True) / count * centred, (a * z).sum(axes, keepdims=True) / count
    of_level = np.fmax(_summed(sizes, axes) / count, abs(level)) * centred
    of_slope = 2 * _summed(sizes * abs(z), axes) / count + 3 * abs(slope)
    of_mean = offset * (abs(slope) + (abs(z) + offset * eps / 2) * (abs(level) + of_level * eps))
    return sizes + abs(a - level - z * slope) + of_level + abs(z) * of_slope + of_mean


def rms_norm_x_grad(
    x: Array, weight: Array | None, inv_var: Array, out_grad: Array, eps: float, smallest_normal: float
) -> Any:
    axes = tuple(range(inv_var.ndim, x.ndim))
    inverse, a = np.expand_dims(inv_var, axes), out_grad if weight is None else out_grad * weight
    return inverse * _row_gradient(x * inverse, a, 0, axes, False, eps, smallest_normal)


def _weight_gradient(z: Array, offset: Any, upstream: Array, axes: tuple[int, ...], smallest_normal: float) -> Any:
    """For sum(v * z): z, the inverse deviation in it and the product are stored, and the saved mean shifts z."""
    sizes = np.fmax(abs(z), smallest_normal)
    apart = np.fmin(
        3 * (sizes * abs(upstream)).sum(axes, keepdims=True),
        3**0.5 * _DEVIATIONS * np.sqrt(((sizes * upstream) ** 2).sum(axes, keepdims=True)),
    )
    alike = 2 * abs((sizes * upstream).sum(axes, keepdims=True))
    return (np.fmax(apart, alike) + _weighted(offset + 0 * z, upstream, axes)).squeeze(axes)


def rms_norm_weight_grad(x: Array, inv_var: Array, out_grad: Array, smallest_normal: float) -> Any:
    z = x * np.expand_dims(inv_var, tuple(range(inv_var.ndim, x.ndim)))
    return _weight_gradient(z, 0, out_grad, tuple(range(inv_var.ndim)), smallest_normal)


def _standardised(x: Array, epsilon: float, mean: Array, variance: Array, by_statistic: Any) -> tuple[Any, Any, Any]:
    """z, the size that the mean's rounding has in deviations, and the inverse deviation.

    Where z is near 0 that rounding is all of the error, so it is allowed a whole ulp, as a result's is.
    """
    inverse = 1 / np.sqrt(variance[by_statistic] + epsilon)
    return (x - mean[by_statistic]) * inverse, 2 * abs(mean[by_statistic]) * inverse, inverse


def normalised_x_grad(
    x: Array,
    weight: Array | None,
    epsilon: float,
    mean: Array,
    variance: Array,
    out_grad: Array,
    by_statistic: Any,
    by_channel: Any,
    eps: float,
    smallest_normal: float,
    groups: int | None = None,
    training: bool | None = None,
) -> Any:
    """`groups` is for group_norm and instance_norm, and `training` for batch_norm."""
    z, offset, inverse = _standardised(x, epsilon, mean, variance, by_statistic)
    a = out_grad if weight is None else out_grad * weight[by_channel]
    if training is False:
        return 2 * np.fmax(abs(a), smallest_normal) * inverse
    shape = (len(x), groups, -1) if groups else x.shape
    z, a, offset = (np.broadcast_to(one, x.shape).reshape(shape) for one in (z, a, offset))
    axes = (0, *range(2, x.ndim)) if training else tuple(range(mean.ndim, len(shape)))
    return inverse * _row_gradient(z, a, offset, axes, True, eps, smallest_normal).reshape(x.shape)


def normalised_weight_grad(
    x: Array,
    epsilon: float,
    mean: Array,
    variance: Array,
    out_grad: Array,
    by_statistic: Any,
    by_channel: Any,
    smallest_normal: float,
    weight: Array,
) -> Any:
    z, offset, _ = _standardised(x, epsilon, mean, variance, by_statistic)
    last = x.ndim - len(by_channel)
    others = (*range(last + 1 - weight.ndim), *range(last + 1, x.ndim))
    return _weight_gradient(z, offset, out_grad, others, smallest_normal)
