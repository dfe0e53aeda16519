"""Random ops. They draw from NumPy's global generator, by other methods than the references' inversion."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import in_place, like, widened
from opcheck.core.arrays import NUMPY_DTYPES, Array


def _require(holds: Any, rule: str) -> None:
    if not holds:
        raise ValueError(rule)


def _generator() -> np.random.Generator:
    return np.random.Generator(np.random.get_bit_generator())  # type: ignore[attr-defined]


def _scaled(values: Array, mask: Array, p: float) -> Array:
    return like(values, np.where(mask, widened(values) * (1 / (1 - p) if p < 1 else 0), 0))


def dropout_with_mask(x: Array, p: float) -> tuple[Array, Array]:
    _require(0 <= p <= 1, "p is a probability")
    mask = np.asarray(_generator().random(x.shape) < 1 - p)
    return _scaled(x, mask, p), mask


def dropout_with_mask_grad(mask: Array, out_grad: Array, p: float) -> Array:
    return _scaled(out_grad, mask, p)


def _mask(shape: tuple[int, ...], p: float, seed: int) -> Array:
    return np.asarray(np.random.default_rng(seed).random(shape) < 1 - p)


def dropout(x: Array, p: float, training: bool, seed: int) -> Array:
    _require(0 <= p <= 1, "p is a probability")
    return _scaled(x, _mask(x.shape, p, seed), p) if training else x.copy()


def dropout_grad(out_grad: Array, p: float, training: bool, seed: int) -> Array:
    """The mask is drawn again from the seed."""
    return dropout(out_grad, p, training, seed)


def bernoulli(x: Array) -> Array:
    return like(x, _generator().binomial(1, x.astype(np.float64)))


def bernoulli_like(x: Array, p: float) -> Array:
    return like(x, _generator().binomial(1, p, x.shape))


def poisson(x: Array) -> Array:
    return like(x, _generator().poisson(x.astype(np.float64)))


def uniform_like(x: Array, min: float, max: float) -> Array:
    """A sample that is rounded up to max is drawn again."""
    _require(min <= max, "min is at most max")
    out = like(x, _generator().uniform(min, max, x.shape))
    while min < max and (over := out.astype(np.float64) >= max).any():
        out[over] = like(x, _generator().uniform(min, max, np.count_nonzero(over)))
    return out


def normal_like(x: Array, mean: float, std: float) -> Array:
    return like(x, _generator().normal(mean, std, x.shape))


def exponential_like(x: Array, lam: float) -> Array:
    _require(lam > 0, "lam is positive")
    return like(x, _generator().exponential(1 / lam, x.shape))


def randint_like(x: Array, low: int, high: int) -> Array:
    _require(low < high, "low is under high")
    return like(x, _generator().integers(low, high, x.shape))


def uniform(shape: tuple[int, ...], min: float, max: float, dtype: str) -> Array:
    return uniform_like(np.empty(shape, NUMPY_DTYPES[dtype]), min, max)


def normal(shape: tuple[int, ...], mean: float, std: float, dtype: str) -> Array:
    return normal_like(np.empty(shape, NUMPY_DTYPES[dtype]), mean, std)


def exponential(shape: tuple[int, ...], lam: float, dtype: str) -> Array:
    return exponential_like(np.empty(shape, NUMPY_DTYPES[dtype]), lam)


def randint(low: int, high: int, shape: tuple[int, ...], dtype: str) -> Array:
    return randint_like(np.empty(shape, dtype), low, high)


def randperm(n: int, dtype: str) -> Array:
    _require(n >= 0, "n is not negative")
    return _generator().permutation(n).astype(dtype)


def _races(weights: Array) -> Array:
    """Each index waits an exponential time, at its weight as the rate. They arrive in the order of drawing."""
    return np.asarray(np.log(_generator().standard_exponential(weights.shape)) - np.log(weights))


def _with_replacement(weights: Array, count: int) -> Array:
    """How often each index is drawn comes first, and then the order."""
    if count == 1:
        return np.asarray(_races(weights).argmin(-1, keepdims=True), np.int64)
    # NumPy gives the last index whatever rounding leaves over, so that must be one which can be drawn.
    rising = np.argsort(weights)
    weights = np.take_along_axis(weights, rising, -1)
    weights = weights / weights[..., -1:]  # or their sum could overflow
    times = _generator().multinomial(count, weights / weights.sum(-1, keepdims=True))
    drawn = np.repeat(rising.ravel(), times.ravel()).reshape(*weights.shape[:-1], count)
    return np.asarray(_generator().permuted(drawn, axis=-1), np.int64)


def categorical(logits: Array, num_samples: int) -> Array:
    _require(logits.ndim == 2 and num_samples > 0, "logits is a matrix, and num_samples is positive")
    wide = logits.astype(np.float64)
    return _with_replacement(np.exp(wide - wide.max(-1, keepdims=True)), num_samples)


def multinomial(x: Array, num_samples: int, replacement: bool) -> Array:
    _require(x.ndim in (1, 2) and num_samples > 0, "x is a vector or a matrix, and num_samples is positive")
    _require((x >= 0).all() and (replacement or num_samples <= x.shape[-1]), "there are too few weights above 0")
    weights = x.astype(np.float64)
    if replacement:
        return _with_replacement(weights, num_samples)
    return np.argsort(_races(weights))[..., :num_samples].astype(np.int64)


def top_p_sampling(x: Array, ps: Array) -> Array:
    _require(x.ndim == 2 and ps.shape == x.shape[:1], "x is a matrix, with one of ps for each row")
    _require(all(((one >= 0) & (one <= 1)).all() for one in (x, ps)), "x and ps are probabilities")
    falling = -np.sort(-x.astype(np.float64))
    last = np.minimum((np.add.accumulate(falling, 1) < ps.astype(np.float64)[:, None]).sum(1), x.shape[1] - 1)
    cutoff = falling[np.arange(len(x)), last, None]
    return _with_replacement(np.where(x.astype(np.float64) >= cutoff, x.astype(np.float64), 0), 1)[:, 0]


dropout_ = in_place(dropout)
bernoulli_like_ = in_place(bernoulli_like)
uniform_like_ = in_place(uniform_like)
normal_like_ = in_place(normal_like)
exponential_like_ = in_place(exponential_like)
randint_like_ = in_place(randint_like)
