"""Fills. The in-place form is the kernel; the other works on a copy."""

import numpy as np

from opcheck.core.arrays import Array


def _diagonal(x: Array, offset: int, dim1: int, dim2: int) -> Array:
    view = x.diagonal(offset, dim1, dim2)
    view.flags.writeable = True
    return view


def fill_(x: Array, value: complex) -> Array:
    x[...] = value
    return x


def fill(x: Array, value: complex) -> Array:
    return fill_(np.empty_like(x), value)


def fill_grad(out_grad: Array, value: complex) -> Array:
    return np.zeros_like(out_grad)


def fill_diagonal_(x: Array, value: complex, offset: int, wrap: bool) -> Array:
    if x.ndim == 2 and not wrap:
        _diagonal(x, offset, 0, 1)[...] = value
    else:
        np.fill_diagonal(x, np.asarray(value).astype(x.dtype), wrap and x.shape[0] > x.shape[-1])
    return x


def fill_diagonal(x: Array, value: complex, offset: int, wrap: bool) -> Array:
    return fill_diagonal_(x.copy(), value, offset, wrap)


def fill_diagonal_grad(out_grad: Array, value: complex, offset: int, wrap: bool) -> Array:
    return fill_diagonal(out_grad, 0, offset, wrap)


def fill_diagonal_tensor_(x: Array, y: Array, offset: int, dim1: int, dim2: int) -> Array:
    diagonal = _diagonal(x, offset, dim1, dim2)
    if y.shape != diagonal.shape:
        raise ValueError(f"y has the shape {y.shape}, and the diagonal {diagonal.shape}")
    diagonal[...] = y
    return x


def fill_diagonal_tensor(x: Array, y: Array, offset: int, dim1: int, dim2: int) -> Array:
    return fill_diagonal_tensor_(x.copy(), y, offset, dim1, dim2)


def fill_diagonal_tensor_grad(y: Array, out_grad: Array, offset: int, dim1: int, dim2: int) -> tuple[Array, Array]:
    x_grad = fill_diagonal_tensor(out_grad, np.zeros_like(y), offset, dim1, dim2)
    return x_grad, out_grad.diagonal(offset, dim1, dim2).copy()
