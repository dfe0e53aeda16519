"""Random ops whose elements are drawn apart.

A reference turns `uniforms`, one number from [0, 1) for each element, into a sample. A `cdf` goes the other way: for
the outputs of many calls it gives the chance of a smaller outcome, the chance of one that is no larger, and how far
rounding may move them. NaN marks an outcome that cannot be drawn.
"""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Steps = tuple[Any, ...]

_FLOAT32_EPS = 2.0**-23
_LOW_DIGITS = 16


def _of_two(chance: Any, is_first: Any, is_possible: Any = True, is_known: Any = True) -> Steps:
    """The first outcome has this chance. Where the outcome cannot be told, the step is the whole of [0, 1]."""
    below, through = np.where(is_first | ~np.asarray(is_known), 0, chance), np.where(is_first & is_known, chance, 1)
    return np.where(is_possible, below, np.nan), through


def dropout_with_mask(x: Array, p: float, uniforms: Array) -> tuple[Array, Array]:
    mask = uniforms >= p
    return np.where(mask, x / (1 - p) if p < 1 else 0, np.zeros((), x.dtype)), mask


def dropout(x: Array, p: float, training: bool, uniforms: Array) -> Array:
    return dropout_with_mask(x, p, uniforms)[0] if training else x


def _is_kept_or_dropped(x: Array, p: float, out: Array, smallest_normal: float) -> Any:
    """For the elements whose values are not judged otherwise. A dropped infinity may be 0 or, as a product, NaN."""
    is_tiny = abs(x) < smallest_normal
    return np.where(is_tiny, abs(out) * (1 - p) <= 2 * abs(x), np.isfinite(x) | (out == 0) | (out == x) | (out != out))


def dropout_cdf(x: Array, p: float, training: bool, out: Array, smallest_normal: float) -> Steps:
    """The output shows what was dropped only where x is finite, and too large to be flushed to 0."""
    is_known = np.isfinite(x) & (abs(x) >= smallest_normal) & training
    return _of_two(p, out == 0, _is_kept_or_dropped(x, p, out, smallest_normal), is_known)


def mask_cdf(x: Array, p: float, out: Array, mask: Array, smallest_normal: float) -> Steps:
    return _of_two(p, ~mask, _is_kept_or_dropped(x, p, out, smallest_normal))


def bernoulli(x: Array, uniforms: Array) -> Any:
    return (uniforms >= 1 - x).astype(x.dtype)


def bernoulli_cdf(x: Any, out: Array) -> Steps:
    return _of_two(1 - x, out == 0, ((out == 0) & (x < 1)) | ((out == 1) & (x > 0)))


def bernoulli_like(x: Array, p: float, uniforms: Array) -> Any:
    return (uniforms >= 1 - p).astype(x.dtype)


def bernoulli_like_cdf(p: float, out: Array) -> Steps:
    return bernoulli_cdf(p, out)


def _working_slack(eps: float) -> float:
    """Of a uniform number that is drawn and transformed in float32, or in float64 for that dtype."""
    return 4 * min(eps, _FLOAT32_EPS)


def uniform(min: float, max: float, uniforms: Array, dtype_under_test: str, shape: Any = None, dtype: str = "") -> Any:
    """It stops at the dtype's last number under max, so that no sample is rounded up to max."""
    kind = np.dtype(getattr(ml_dtypes, dtype_under_test, dtype_under_test)).type
    last = kind(max) if float(kind(max)) < max or min == max else np.nextafter(kind(max), kind(-np.inf))
    return np.minimum(min + (max - min) * uniforms, float(last))


def uniform_like(x: Array, min: float, max: float, uniforms: Array, dtype_under_test: str) -> Any:
    return uniform(min, max, uniforms, dtype_under_test)


def uniform_cdf(min: float, max: float, out: Array, eps: float) -> Steps:
    """A sample may be on the grid that the dtype has at the far end of the range, and be rounded once more.

    An end that the dtype does not hold may itself be rounded either way.
    """
    low, high = (
        end + side * eps * abs(end) * bool(np.frexp(end)[0] % (eps / 2)) for end, side in ((min, -1), (max, 1))
    )
    if min == max:
        return np.where((low <= out) & (out <= high), 0, np.nan), 1
    share = np.where((low <= out) & (out < high), (out - min) / (max - min), np.nan)
    return share, share, eps * (1 + np.abs([min, max]).max() / (max - min)) + _working_slack(eps)


def normal(mean: float, std: float, uniforms: Array, shape: Any = None, dtype: str = "") -> Any:
    from scipy.special import ndtri

    return mean + std * ndtri(np.maximum(uniforms, 2.0**-54))


def normal_like(x: Array, mean: float, std: float, uniforms: Array) -> Any:
    return normal(mean, std, uniforms)


def normal_cdf(mean: float, std: float, out: Array, eps: float, smallest_normal: float) -> Steps:
    """The standard sample, its product with std, the mean and the result may each be rounded."""
    from scipy.special import ndtr

    if std == 0:
        return np.where(abs(out - mean) <= eps * abs(mean), 0, np.nan), 1
    z = np.where(np.isfinite(out), (out - mean) / std, np.nan)
    error = eps * (1.5 * abs(z) + abs(mean) / std) + eps * smallest_normal / std
    density = np.exp(-0.5 * np.maximum(abs(z) - error, 0) ** 2) / np.sqrt(2 * np.pi)
    share = ndtr(z)
    return share, share, error * density + _working_slack(eps)


def exponential(lam: float, uniforms: Array, shape: Any = None, dtype: str = "") -> Any:
    return -np.log1p(-uniforms) / lam


def exponential_like(x: Array, lam: float, uniforms: Array) -> Any:
    return exponential(lam, uniforms)


def exponential_cdf(lam: float, out: Array, eps: float, smallest_normal: float) -> Steps:
    """The standard sample, the rate and the result may each be rounded."""
    z = np.where(np.isfinite(out) & (out >= 0), out * lam, np.nan)
    error, share = 1.5 * eps * z + eps * smallest_normal * lam, -np.expm1(-z)
    return share, share, error * np.exp(error - z) + _working_slack(eps)


def poisson(x: Array, uniforms: Array) -> Any:
    """The least count whose distribution function passes the uniform number. The search starts near it."""
    from scipy.special import ndtri, pdtr

    counts = np.asarray(np.floor(np.maximum(x + np.sqrt(x) * np.clip(ndtri(uniforms), -9, 9), 0)))
    falling, rising = np.asarray(counts > 0), np.ones(x.shape, bool)
    while falling.any():
        falling[falling] = pdtr(counts[falling] - 1, x[falling]) > uniforms[falling]
        counts -= falling
        falling &= counts > 0
    while rising.any():
        rising[rising] = pdtr(counts[rising], x[rising]) <= uniforms[rising]
        counts += rising
    return counts


def poisson_cdf(x: Array, out: Array) -> Steps:
    """Samplers compare logarithms as large as x log(x) in float32."""
    from scipy.special import gammaln, pdtr, xlogy

    is_possible = np.isfinite(out) & (out >= 0) & (out == np.floor(out)) & ((x > 0) | (out == 0))
    through = np.where(is_possible, pdtr(out, x), np.nan)
    return through - np.exp(xlogy(out, x) - x - gammaln(out + 1)), through, 16 * _FLOAT32_EPS * (1 + x)


def randint(low: int, high: int, uniforms: Array, shape: Any = None, dtype: str = "") -> Any:
    """A uniform number has too few bits for the widest ranges. There its last ones are used again, as the lowest."""
    step = 2 ** max((high - low).bit_length() - 40, 0)
    offsets = (uniforms * (high - low)).astype(np.int64) // step * step + (uniforms * 2**53).astype(np.int64) % step
    return low + np.minimum(offsets, high - low - 1)


def randint_like(x: Array, low: int, high: int, uniforms: Array) -> Any:
    return randint(low, high, uniforms)


def _offsets(low: int, out: Array) -> Array:
    return out.astype(np.int64).view(np.uint64) - np.uint64(low % 2**64)


def randint_cdf(low: int, high: int, out: Array) -> Steps:
    is_possible = (out >= low) & (out <= high - 1) & (out.dtype.kind != "f" or out == np.floor(out))
    below = np.where(is_possible, _offsets(low, out) / (high - low), np.nan)
    return below, below + 1 / (high - low)


def low_digits_cdf(low: int, high: int, out: Array) -> Steps:
    """Of the last four bits, which a wide range loses on its way through a float."""
    rounds, spare = divmod(high - low, _LOW_DIGITS)
    ends = np.array([(rounds * digit + min(digit, spare)) / (high - low) for digit in range(_LOW_DIGITS + 1)])
    digits = (_offsets(low, out) % np.uint64(_LOW_DIGITS)).astype(np.intp)
    return ends[digits], ends[digits + 1]


def probabilities(rng: np.random.Generator, x: Array) -> Any:
    """Some are 0 or 1, where the outcome is certain. In some cases all are small, or all near 1."""
    shaped = x.astype(np.float64) ** rng.choice([1, 1, 4, 0.25])
    return np.where(rng.random(x.shape) < 0.1, rng.integers(0, 2, x.shape), shaped)


def rates(rng: np.random.Generator, x: Array) -> Any:
    """On both sides of 10, where samplers change their method."""
    return np.minimum(x.astype(np.float64) * rng.choice([1, 1, 4, 30]), 100) * (rng.random(x.shape) > 0.05)
