"""Rounding, signs, the parts of complex numbers, and changes of dtype."""

import builtins
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import direction, like, widened, widening
from opcheck.core.arrays import Array


def _no_slope(x: Array) -> Array:
    return np.zeros(x.shape, x.dtype)


floor = widening(lambda x: np.floor(x))
floor_grad = _no_slope

ceil = widening(lambda x: np.ceil(x))
ceil_grad = _no_slope

trunc = widening(lambda x: np.trunc(x))
trunc_grad = _no_slope


@widening
def round(x: Array, decimals: int) -> Any:
    if x.dtype.kind == "c":
        result = x.copy()
        result.real, result.imag = round(x.real, decimals), round(x.imag, decimals)
        return result
    if x.dtype.kind in "iu":  # NumPy's goes through float64
        return np.array([builtins.round(int(value), decimals) % 2**64 for value in x.flat], np.uint64).reshape(x.shape)
    rounded = np.round(x, decimals)
    # Where the shifted number overflows, x is whole.
    return np.where(np.isinf(rounded), x, rounded)


def round_grad(x: Array, decimals: int) -> Array:
    return np.zeros(x.shape, x.dtype)


sign = widening(lambda x: x if x.dtype == bool else direction(x))


@widening
def sign_grad(x: Array, out_grad: Array) -> Any:
    if x.dtype.kind != "c":
        return _no_slope(x)
    return 1j * direction(x) * ((direction(x).conj() * out_grad).imag / np.abs(x))


def abs(x: Array) -> Any:
    return np.abs(x)


abs_grad = widening(lambda x, out_grad: out_grad * np.sign(x))


def conj(x: Array) -> Any:
    return x.copy() if x.dtype == bool else np.conjugate(x)


def conj_grad(out_grad: Array) -> Any:
    return np.conjugate(out_grad)


def angle(x: Array) -> Any:
    return np.angle(x) if x.dtype.kind == "c" else like(x, np.angle(widened(x)))


def angle_grad(x: Array, out_grad: Array) -> Array:
    return like(x, 1j * out_grad / x.conj()) if x.dtype.kind == "c" else np.zeros(x.shape, x.dtype)


def cast(x: Array, dtype: str) -> Array:
    return widened(x if dtype == "bool" else x.real).astype(dtype)


def cast_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad))


def isnan(x: Array) -> Any:
    return np.isnan(x)


def isinf(x: Array) -> Any:
    return np.isinf(x)


def isfinite(x: Array) -> Any:
    return np.isfinite(x)
