"""Normalisations that have no parameters, and their budgets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _window_sums(values: Array, size: int, leans_forward: bool) -> Any:
    before, channels = (size - leans_forward) // 2, values.shape[1]
    padded = np.pad(values, [(0, 0), (before, size - 1 - before), *[(0, 0)] * (values.ndim - 2)])
    return sum(padded[:, start : start + channels] for start in range(size))


def _base(x: Array, size: int, alpha: float, k: float, leans_forward: bool) -> Any:
    return k + alpha * _window_sums(x * x, size, leans_forward) / size


def local_response_norm(x: Array, size: int, alpha: float, beta: float, k: float, leans_forward: bool) -> Any:
    return x / _base(x, size, alpha, k, leans_forward) ** beta


def response_scale(x: Array, out: Array, beta: float, smallest_normal: float) -> Any:
    """The power magnifies the base's rounding, and its inverse may be subnormal."""
    return abs(out) * (1 + beta) + smallest_normal * (1 + abs(x))


def response_intermediates(
    x: Array, size: int, alpha: float, beta: float, k: float, leans_forward: bool, narrowing: float
) -> Any:
    base = _base(x, size, alpha, k, leans_forward)
    return np.fmax(np.fmax(_window_sums(x * x, size, leans_forward), base), base**beta) * narrowing


def response_grad_stored(
    x: Array, out: Array, out_grad: Array, size: int, alpha: float, beta: float, k: float, leans_forward: bool
) -> Any:
    """v / base ** beta, less x times a window's sum of v * out / base, from a saved base and a saved output."""
    base = _base(x, size, alpha, k, leans_forward)
    others = _window_sums(abs(out_grad * out) / base, size, not leans_forward)
    return abs(out_grad) / base**beta * (2 + 4 * beta) + 2 * alpha * beta / size * abs(x) * others * (10 + 4 * beta)


def _norm(x: Array, porder: float, axis: int) -> Any:
    top = abs(x).max(axis, keepdims=True, initial=0)
    unit = np.where((top > 0) & (top < np.inf), top, 1)  # so that no power overflows
    return unit * ((abs(x) / unit) ** porder).sum(axis, keepdims=True) ** (1 / x.dtype.type(porder))


def _divisor(x: Array, porder: float, axis: int, epsilon: float) -> Any:
    divisor = np.maximum(_norm(x, porder, axis), epsilon)
    return np.where(divisor == 0, 1, divisor)


def normalize(x: Array, porder: float, axis: int, epsilon: float) -> Any:
    return x / _divisor(x, porder, axis, epsilon)


def normalize_scale(x: Array, out: Array, porder: float, axis: int, epsilon: float, smallest_normal: float) -> Any:
    """The rounding of 1 / porder is magnified by the norm's logarithm. The norm or its inverse may be subnormal."""
    divisor = _divisor(x, porder, axis, epsilon)
    of_root = 0 if porder in (1, 2) else abs(np.log(divisor))
    return abs(out) * (1 + of_root + smallest_normal * (divisor + 1 / divisor))


def norm_in_float32(x: Array, porder: float, axis: int, narrowing: float) -> Any:
    return _norm(x, porder, axis) * narrowing


def normalize_singular(x: Array, porder: float, axis: int, epsilon: float) -> Any:
    """Where the norm crosses epsilon, or is 0 without one."""
    return abs(_norm(x, porder, axis) - epsilon) <= 0.01 * epsilon


def normalize_grad_stored(x: Array, out: Array, out_grad: Array, porder: float, axis: int, epsilon: float) -> Any:
    """(v - slope * sum(v * out)) / norm, where the saved norm stands in out, in the slope and in the quotient."""
    terms = abs(out_grad * out)
    apart = np.fmin(terms.sum(axis, keepdims=True), 3 * np.sqrt((terms * terms).sum(axis, keepdims=True)))
    common = 3 * apart + (4 + porder) * abs((out_grad * out).sum(axis, keepdims=True))
    return (2 * abs(out_grad) + abs(out) ** (porder - 1) * common) / _divisor(x, porder, axis, epsilon)


def _statistics(x: Array, axis: tuple[int, ...]) -> tuple[Any, Any]:
    """The mean and the standard deviation."""
    mean = x.mean(axis or None, keepdims=True)
    return mean, np.sqrt(np.square(x - mean).mean(axis or None, keepdims=True))


def mean_variance_norm(x: Array, axis: tuple[int, ...], epsilon: float) -> Any:
    mean, deviation = _statistics(x, axis)
    return (x - mean) / (deviation + epsilon)


def standardised_scale(x: Array, out: Array, axis: tuple[int, ...], epsilon: float, smallest_normal: float) -> Any:
    """The mean's rounding, in units of the divisor, shifts each element, and through the variance stretches it."""
    mean, deviation = _statistics(x, axis)
    shift = (abs(mean) + deviation + smallest_normal) / (deviation + epsilon)
    return shift * (1 + abs(out)) + abs(out)


def standardised_sums(x: Array, axis: tuple[int, ...], count: int, narrowing: float) -> Any:
    """The sum of squared deviations from a mean that is four float32 roundings off, with a margin of 4."""
    mean, deviation = _statistics(x, axis)
    return 4 * count * (deviation**2 + (2**-21 * mean) ** 2) * narrowing


def standardised_grad_stored(x: Array, out: Array, out_grad: Array, axis: tuple[int, ...], epsilon: float) -> Any:
    """(v - mean(v) - z * mean(v * out)) / divisor, from the saved output and divisor, where z is the standard score."""
    deviation, axes = _statistics(x, axis)[1], axis or None
    terms, score = abs(out_grad * out), abs(out) * (1 + epsilon / deviation)
    count = terms.size / max(deviation.size, 1)
    apart = np.fmin(terms.sum(axes, keepdims=True), 3 * np.sqrt((terms * terms).sum(axes, keepdims=True))) / count
    level, slope = (abs(one.mean(axes, keepdims=True)) for one in (out_grad, out_grad * out))
    return (2 * abs(out_grad) + 2 * level + score * (2 * apart + 4 * slope)) / (deviation + epsilon)
