"""Reductions."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
_MOST_LOGS = 40  # of a long product's factors, without their signs; float32 holds 88


def total(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.sum(x, axis=axis or None, keepdims=keepdim)


def _count(x: Array, axis: tuple[int, ...]) -> int:
    return math.prod(x.shape[one] for one in axis) if axis else x.size


def mean(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.sum(axis or None, keepdims=keepdim) / _count(x, axis)


def mean_or_zero(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.sum(axis or None, keepdims=keepdim) / max(_count(x, axis), 1)


def largest(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.max(axis or None, keepdims=keepdim)


def smallest(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.min(axis or None, keepdims=keepdim)


# The convention `unshared-ties` changes no value, only how gradients are judged.
largest_unshared, smallest_unshared = largest, smallest


def every(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.all(x != 0, axis or None, keepdims=keepdim)


def some(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.any(x != 0, axis or None, keepdims=keepdim)


def product(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return x.prod(axis or None, keepdims=keepdim)


def product_unjudged(
    x: Array, axis: tuple[int, ...], count: int, largest: float, smallest_normal: float, narrowing: float
) -> Any:
    """A kernel may multiply in any order, so all the large factors may come first, or all the small ones.

    It is left open where the large ones overflow, and where the small ones underflow and a large one is still to
    come. No standard defines a complex product with a factor that is not finite.
    """
    if x.dtype.kind in "Oiub":
        return False
    sizes = abs(x)
    large = total(np.where((sizes > 1) & (sizes < np.inf), np.log(sizes), 0), axis, keepdim=True)
    small = total(np.where((sizes > 0) & (sizes < 1), np.log(sizes), 0), axis, keepdim=True)
    overflows = large > np.log(largest / narrowing) - (1 if count > 1 else -1)
    underflows = (small < np.log(4 * smallest_normal * narrowing)) & some(sizes > 1, axis, keepdim=True)
    return overflows | underflows | (np.iscomplexobj(x) and some(~np.isfinite(x), axis, keepdim=True))


def variance(x: Array, axis: tuple[int, ...], unbiased: bool, keepdim: bool, correction: float = 1) -> Any:
    deviations = abs(x - mean(x, axis, keepdim=True))
    divisor = max(_count(x, axis) - unbiased * correction, 0)
    return (deviations * deviations).sum(axis or None, keepdims=keepdim) / divisor


def variance_scale(
    x: Array,
    axis: tuple[int, ...],
    count: int,
    eps: float,
    smallest_normal: float,
    narrowing: float,
    divisor: float = math.inf,
) -> Any:
    """The squares are rounded or underflow, and the mean that is subtracted is rounded too.

    Welford's update feels the mean's rounding at first order, as mean times deviation. Two passes feel it at second
    order, as the square of the sum's error. E[x * x] - E[x] ** 2 is off by a rounding of mean ** 2, and fails.
    """
    centre = total(x, axis, keepdim=True) / count
    squares = total(abs(x - centre) ** 2, axis, keepdim=True)
    of_squares = 2 * squares / count + smallest_normal * narrowing / eps
    of_mean = abs(centre) * np.sqrt(squares / count) + abs(centre) ** 2 * (eps + count * min(eps, 2**-23) / 2)
    # The factor of 2 above covers a divisor of half the count.
    return (of_squares + of_mean) * max(count / (2 * divisor) if divisor else 1, 1)


def deviation(x: Array, axis: tuple[int, ...], unbiased: bool, keepdim: bool, correction: float) -> Any:
    # Over a power of two near the largest, float64's squares stay in range.
    unit = np.ldexp(x.real.dtype.type(0.5), np.frexp(abs(x).max(axis or None, keepdims=True, initial=0))[1])
    root = np.sqrt(variance(x / unit, axis, unbiased, keepdim, correction))
    return root * unit.reshape(root.shape)


def deviation_scale(
    x: Array,
    axis: tuple[int, ...],
    count: int,
    divisor: float,
    out: Array,
    eps: float,
    smallest_normal: float,
    narrowing: float,
) -> Any:
    """The variance's error, through the root. Near 0 that is the root of the error."""
    of_variance = variance_scale(x, axis, count, eps, smallest_normal, narrowing, divisor)
    return of_variance / np.maximum(2 * out.reshape(of_variance.shape), 4 * np.sqrt(eps) * np.sqrt(of_variance))


def deviation_grad_stored(
    x: Array, out: Array, out_grad: Array, axis: tuple[int, ...], count: int, divisor: float
) -> Any:
    """v * (x - mean) / (n * out): the mean, the difference, the saved output, and two quotients."""
    centre = total(x, axis, keepdim=True) / count
    return np.reshape(abs(out_grad) / out, centre.shape) * (2 * abs(centre) + 5 * abs(x - centre)) / divisor


def sum_of_squares(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return total(x * x, axis, keepdim)


def log_sum(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    return np.log(total(x, axis, keepdim))


def mostly_positive(rng: np.random.Generator, x: Array) -> Any:
    """Terms of both signs give NaN half of the time, and a long sum of them cancels."""
    return abs(x) if x.size > 1000 or rng.random() < 0.7 else x


def with_moderate_product(x: Array) -> Any:
    """A long product would leave the range, and nothing be judged. So its factors are drawn towards 1 or -1."""
    if x.size < 500 or x.dtype.kind in "iub":
        return x
    sizes = abs(x).astype(np.float64)
    is_usual = (sizes > 0) & (sizes < np.inf)
    logs = np.log(sizes, where=is_usual, out=np.zeros(x.shape))
    return x * np.exp(logs * (min(_MOST_LOGS / max(abs(logs).sum(), 1), 1) - 1))


def log_sum_unjudged(x: Array, axis: tuple[int, ...], count: int, eps: float) -> Any:
    """Where the terms cancel so far that rounding decides the sum's sign."""
    sizes = total(abs(x), axis, keepdim=True)
    return abs(total(x, axis, keepdim=True)) < sizes * min((4 + math.sqrt(count)) * 4 * min(eps, 2**-23), 0.5)


def logsumexp(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    top = x.max(axis or None, keepdims=True, initial=-np.inf)
    shift = np.where(np.isfinite(top), top, 0)
    result = shift + np.log(np.exp(x - shift).sum(axis or None, keepdims=True))
    return result if keepdim else result.squeeze(axis or None)


def _scaled_sizes(x: Array, axis: tuple[int, ...], keepdim: bool) -> tuple[Array, Array]:
    """The sizes over a power of two near the largest, so that their powers stay in range; and its exponent."""
    sizes = abs(x)
    exponents = np.frexp(sizes.max(axis or None, keepdims=True, initial=0))[1]
    return np.ldexp(sizes, -exponents), exponents if keepdim else exponents.squeeze(axis or None)


def frobenius_norm(x: Array, axis: tuple[int, ...], keepdim: bool) -> Any:
    sizes, exponents = _scaled_sizes(x, axis, keepdim)
    return np.ldexp(np.sqrt((sizes * sizes).sum(axis or None, keepdims=keepdim)), exponents)


def p_norm(x: Array, porder: float, axis: tuple[int, ...], keepdim: bool) -> Any:
    if math.isinf(porder):
        return (largest if porder > 0 else smallest)(abs(x), axis, keepdim)
    if porder == 0:
        return (x != 0).sum(axis or None, x.real.dtype, keepdims=keepdim)
    sizes, exponents = _scaled_sizes(x, axis, keepdim)
    return np.ldexp((sizes**porder).sum(axis or None, keepdims=keepdim) ** (1 / sizes.dtype.type(porder)), exponents)


def norm_unjudged(x: Array, axis: tuple[int, ...], porder: float = 2) -> Any:
    """Where infinity meets NaN: hypot gives infinity there, and a sum of squares NaN."""
    if porder in (0, 1, np.inf, -np.inf):
        return False
    return some(np.isinf(x), axis, keepdim=True) & some(np.isnan(x), axis, keepdim=True)


def p_norm_singular(x: Array, porder: float, axis: tuple[int, ...], out: Array, eps: float) -> Any:
    """The tip of a cone, and the cusps of an order below 1. Also extreme moduli that only their rounding orders."""
    if np.iscomplexobj(x) and math.isinf(porder):
        extreme = p_norm(x, porder, axis, keepdim=True)
        if (total(abs(abs(x) - extreme) <= 4 * eps * extreme, axis, keepdim=True) > 1).any():
            return True
    return (porder != 1 and (out == 0).any()) or (porder < 1 and (x == 0).any())
