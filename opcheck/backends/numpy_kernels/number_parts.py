"""Rounding, signs, the parts of complex numbers, and changes of dtype."""

from typing import Any

import numpy as np

from opcheck.arrays import NUMPY_DTYPES, Array
from opcheck.backends.numpy_kernels._helpers import like, widened


def floor(x: Array) -> Array:
    return like(x, np.floor(widened(x)))


def floor_grad(x: Array) -> Array:
    return np.zeros(x.shape, x.dtype)


def ceil(x: Array) -> Array:
    return like(x, np.ceil(widened(x)))


def ceil_grad(x: Array) -> Array:
    return np.zeros(x.shape, x.dtype)


def trunc(x: Array) -> Array:
    return like(x, np.trunc(widened(x)))


def trunc_grad(x: Array) -> Array:
    return np.zeros(x.shape, x.dtype)


def round(x: Array, decimals: int) -> Array:
    return like(x, np.round(widened(x), decimals))


def round_grad(x: Array, decimals: int) -> Array:
    return np.zeros(x.shape, x.dtype)


def sign(x: Array) -> Array:
    return like(x, np.sign(widened(x)))


def sign_grad(x: Array) -> Array:
    return np.zeros(x.shape, x.dtype)


def abs(x: Array) -> Any:
    return np.abs(x)


def abs_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * np.sign(widened(x)))


def conj(x: Array) -> Any:
    return np.conjugate(x)


def conj_grad(out_grad: Array) -> Any:
    return np.conjugate(out_grad)


def angle(x: Array) -> Any:
    return np.angle(x) if np.iscomplexobj(x) else like(x, np.angle(widened(x)))


def angle_grad(x: Array, out_grad: Array) -> Array:
    return like(x, 1j * out_grad / x.conj()) if np.iscomplexobj(x) else np.zeros(x.shape, x.dtype)


def cast(x: Array, dtype: str) -> Array:
    return widened(x).astype(NUMPY_DTYPES[dtype])


def cast_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad))


def isnan(x: Array) -> Any:
    return np.isnan(x)


def isinf(x: Array) -> Any:
    return np.isinf(x)


def isfinite(x: Array) -> Any:
    return np.isfinite(x)
