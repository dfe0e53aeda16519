"""What the NumPy kernels share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from opcheck.core.arrays import Array, summed_to
from opcheck.core.dtypes import HALVES

Kernel = Callable[..., Array]


def widened(x: Array) -> Array:
    """16-bit floats are computed in float32, as real kernels do."""
    return x.astype(np.float32) if x.dtype.type.__name__ in HALVES else x


def like(x: Array, values: Any) -> Array:
    return np.asarray(values).astype(x.dtype)


def widening(formula: Callable[..., Any]) -> Kernel:
    """A kernel that applies the formula to its widened tensors, and returns the dtype of the first."""

    def wide(value: Any) -> Any:
        return widened(value) if isinstance(value, np.ndarray) else value

    @wraps(formula)
    def kernel(*given: Any, **named: Any) -> Array:
        first = given[0] if given else next(iter(named.values()))
        return like(first, formula(*map(wide, given), **{name: wide(value) for name, value in named.items()}))

    return kernel


def direction(z: Array) -> Any:
    """z / abs(z), or 0. A complex z is scaled first, since its modulus may overflow or be subnormal."""
    if z.dtype.kind != "c":
        return np.sign(z)
    larger = np.maximum(abs(z.real), abs(z.imag))
    return np.where(z == 0, 0, np.sign(z.real / larger + 1j * (z.imag / larger)))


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


def in_place(kernel: Kernel) -> Kernel:
    """The kernel's in-place form, which writes the result into its first tensor."""

    @wraps(kernel)
    def storing(x: Array, *tensors: Array, **named: Any) -> Array:
        result = kernel(x, *tensors, **named)
        if np.shape(result) != x.shape:
            raise ValueError(f"a result of shape {np.shape(result)} does not fit in place of {x.shape}")
        x[...] = result
        return x

    return storing
