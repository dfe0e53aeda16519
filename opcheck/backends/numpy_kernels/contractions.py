"""Sums and sums of products."""

import numpy as np

from opcheck.backends.numpy_kernels._helpers import like, unbroadcast, widened
from opcheck.backends.numpy_kernels._routines import matrix_product, summed
from opcheck.core.arrays import Array


def sum(x: Array, axis: tuple[int, ...], keepdim: bool) -> Array:
    axes, is_integer = axis or tuple(range(x.ndim)), x.dtype.kind in "biu"
    total = summed(x.astype(np.int64), axes) if is_integer else like(x, summed(widened(x), axes))
    return total if keepdim else total.squeeze(axes)


def sum_grad(x: Array, out_grad: Array, axis: tuple[int, ...], keepdim: bool) -> Array:
    return np.broadcast_to(out_grad if keepdim else np.expand_dims(out_grad, axis), x.shape).copy()


def _oriented(x: Array, transpose: bool) -> Array:
    return x.mT if transpose and x.ndim > 1 else x


def matmul(x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> Array:
    left = x[None, :] if x.ndim == 1 else _oriented(x, transpose_x)
    right = y[:, None] if y.ndim == 1 else _oriented(y, transpose_y)
    if left.ndim < 2 or right.ndim < 2:
        raise ValueError("a tensor of rank 0 has no matrix product")
    product = like(x, matrix_product(widened(left), widened(right)))
    return product.squeeze((-2,) * (x.ndim == 1) + (-1,) * (y.ndim == 1))


def matmul_grad(x: Array, y: Array, out_grad: Array, transpose_x: bool, transpose_y: bool) -> tuple[Array, Array]:
    left, right, upstream = _oriented(x, transpose_x), _oriented(y, transpose_y), widened(out_grad)
    if y.ndim == 1:
        right, upstream = right[:, None], upstream[..., None]
    if x.ndim == 1:
        left, upstream = left[None, :], upstream[..., None, :]
    left_grad = unbroadcast(upstream @ widened(right).conj().mT, left)
    right_grad = unbroadcast(widened(left).conj().mT @ upstream, right)
    return (
        _oriented(left_grad, transpose_x).reshape(x.shape),
        _oriented(right_grad, transpose_y).reshape(y.shape),
    )


def bmm(x: Array, y: Array) -> Array:
    if x.ndim != 3 or y.ndim != 3 or len(x) != len(y):
        raise ValueError(f"the shapes {x.shape} and {y.shape} are not two equally long stacks of matrices")
    return matmul(x, y, transpose_x=False, transpose_y=False)


def bmm_grad(x: Array, y: Array, out_grad: Array) -> tuple[Array, Array]:
    return matmul_grad(x, y, out_grad, transpose_x=False, transpose_y=False)


def dot(x: Array, y: Array) -> Array:
    if x.ndim != 1 or x.shape != y.shape:
        raise ValueError(f"the shapes {x.shape} and {y.shape} are not those of two equally long vectors")
    return matmul(x, y, transpose_x=False, transpose_y=False)


def dot_grad(x: Array, y: Array, out_grad: Array) -> tuple[Array, Array]:
    return like(x, out_grad * y.conj()), like(y, out_grad * x.conj())
