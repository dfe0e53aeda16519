"""Ops that select or count elements."""

from typing import Any


def masked_select(jax: Any, x: Any, mask: Any) -> Any:
    x, mask = jax.numpy.broadcast_arrays(x, mask)
    return x[mask]


def unique(jax: Any, x: Any, axis: tuple[int, ...], equal_nan: bool) -> Any:
    return jax.numpy.unique(x, True, True, True, axis[0] if axis else None, equal_nan=equal_nan)


def histogram(jax: Any, input: Any, bins: int, low: float, high: float) -> Any:
    """JAX counts in floats."""
    return jax.numpy.histogram(input, bins, None if low == high else (low, high))[0].astype("int64")
