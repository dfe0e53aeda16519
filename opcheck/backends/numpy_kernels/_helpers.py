"""What the NumPy kernels share."""

from typing import Any

import numpy as np

from opcheck.arrays import Array, dtype_name, summed_to
from opcheck.dtypes import HALVES


def widened(x: Array) -> Array:
    """16-bit floats are computed in float32, as real kernels do."""
    return x.astype(np.float32) if dtype_name(x) in HALVES else x


def like(x: Array, values: Any) -> Array:
    return np.asarray(values).astype(x.dtype)


def placed(x: Array, y: Array, axis: int) -> tuple[Array, Array]:
    """The operands, with the one of lower rank padded so that it starts at the legacy `axis`."""
    if axis == -1 or x.shape == y.shape:
        return x, y
    rank = max(x.ndim, y.ndim)
    behind = rank - axis - min(x.ndim, y.ndim)
    if not 0 <= axis < rank or behind < 0:
        raise ValueError(f"axis {axis} does not fit the shapes {x.shape} and {y.shape}")
    padding = (..., *[None] * behind)
    return (x[padding], y) if x.ndim < y.ndim else (x, y[padding])


def unbroadcast(gradient: Any, operand: Array, original: Array | None = None) -> Array:
    """A gradient summed to an operand's shape; `original` is the operand before it was placed."""
    total = summed_to(widened(np.asarray(gradient)), operand.shape)
    return like(operand, total).reshape(operand.shape if original is None else original.shape)


def power(base: Array, exponent: Array) -> Any:
    """np.power takes a complex number to a negative whole power by inverting a product, which can overflow to NaN."""
    if base.dtype.kind != "c":
        return np.power(base, exponent)
    return np.where(base == 0, np.power(base, exponent), np.exp(exponent * np.log(base)))


def lowered_power(base: Array, exponent: Array, by: int) -> Any:
    """base ** (exponent - by). The difference would lose a small exponent's digits, and log(base) magnifies that."""
    is_small = (abs(exponent) < 1) & (base != 0)
    return np.where(is_small, power(base, exponent) / base**by, power(base, exponent - by))


def stored(x: Array, result: Any) -> Array:
    """The in-place form of a result."""
    if np.shape(result) != x.shape:
        raise ValueError(f"a result of shape {np.shape(result)} does not fit in place of {x.shape}")
    x[...] = result
    return x
