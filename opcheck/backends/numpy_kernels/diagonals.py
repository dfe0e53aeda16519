"""Triangles and diagonals of matrices."""

import numpy as np

from opcheck.core.arrays import Array


def tril_(x: Array, diagonal: int) -> Array:
    x[..., ~np.tri(x.shape[-2], x.shape[-1], diagonal, bool)] = 0
    return x


def tril(x: Array, diagonal: int) -> Array:
    return tril_(x.copy(), diagonal)


def tril_grad(out_grad: Array, diagonal: int) -> Array:
    return tril(out_grad, diagonal)


def triu_(x: Array, diagonal: int) -> Array:
    tril_(x.mT, -diagonal)
    return x


def triu(x: Array, diagonal: int) -> Array:
    return triu_(x.copy(), diagonal)


def triu_grad(out_grad: Array, diagonal: int) -> Array:
    return triu(out_grad, diagonal)


def _on_diagonal(values: Array, shape: tuple[int, ...], offset: int, axis1: int, axis2: int) -> Array:
    out = np.zeros(shape, values.dtype)
    view = out.diagonal(offset, axis1, axis2)
    view.flags.writeable = True
    view[...] = values
    return out


def diagonal(x: Array, offset: int, axis1: int, axis2: int) -> Array:
    return x.diagonal(offset, axis1, axis2)


def diagonal_grad(x: Array, out_grad: Array, offset: int, axis1: int, axis2: int) -> Array:
    return _on_diagonal(out_grad, x.shape, offset, axis1, axis2)


def diag_embed(input: Array, offset: int, dim1: int, dim2: int) -> Array:
    side = input.shape[-1] + abs(offset)
    shape = list(np.expand_dims(input.any(-1), (dim1, dim2)).shape)
    shape[dim1] = shape[dim2] = side
    return _on_diagonal(input, tuple(shape), offset, dim1, dim2)


def diag_embed_grad(out_grad: Array, offset: int, dim1: int, dim2: int) -> Array:
    return out_grad.diagonal(offset, dim1, dim2).copy()
