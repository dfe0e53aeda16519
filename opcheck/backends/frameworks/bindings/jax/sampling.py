"""Random ops. Each call gets a new key from NumPy's global generator, which is seeded from the case."""

from typing import Any

import numpy as np


def _key(jax: Any) -> Any:
    return jax.random.wrap_key_data(np.random.randint(2**32, size=2, dtype=np.uint32), impl="threefry2x32")


def bernoulli(jax: Any, x: Any) -> Any:
    return jax.random.bernoulli(_key(jax), x).astype(x.dtype)


def poisson(jax: Any, x: Any) -> Any:
    return jax.random.poisson(_key(jax), x).astype(x.dtype)


def categorical(jax: Any, logits: Any, num_samples: int) -> Any:
    return jax.random.categorical(_key(jax), logits[:, None], shape=(logits.shape[0], num_samples))


def uniform(jax: Any, shape: tuple[int, ...], low: float, high: float, dtype: str) -> Any:
    return jax.random.uniform(_key(jax), shape, dtype, low, high)


def normal(jax: Any, shape: tuple[int, ...], mean: float, std: float, dtype: str) -> Any:
    return mean + std * jax.random.normal(_key(jax), shape, dtype)


def exponential(jax: Any, shape: tuple[int, ...], lam: float, dtype: str) -> Any:
    return jax.random.exponential(_key(jax), shape, dtype) / lam


def randint(jax: Any, low: int, high: int, shape: tuple[int, ...], dtype: str) -> Any:
    return jax.random.randint(_key(jax), shape, low, high, dtype)


def randperm(jax: Any, n: int, dtype: str) -> Any:
    return jax.random.permutation(_key(jax), n).astype(dtype)
