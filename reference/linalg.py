"""Linear algebra."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def matmul(x: Array, y: Array, transpose_x: bool, transpose_y: bool) -> Any:
    left = x[None, :] if x.ndim == 1 else x.mT if transpose_x else x
    right = y[:, None] if y.ndim == 1 else y.mT if transpose_y else y
    # A BLAS may skip zeros and so lose the NaN of 0 * inf. einsum does not.
    is_plain = x.dtype == object or (np.isfinite(x).all() and np.isfinite(y).all())
    product = left @ right if is_plain else np.einsum("...ik,...kj->...ij", left, right)
    return product.squeeze((-2,) * (x.ndim == 1) + (-1,) * (y.ndim == 1))


def bmm(x: Array, y: Array) -> Any:
    return matmul(x, y, transpose_x=False, transpose_y=False)


def dot(x: Array, y: Array) -> Any:
    return (x * y).sum()
