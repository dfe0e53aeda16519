"""Normalisations."""

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, unbroadcast, widened


def rms_norm(x: Array, weight: Array | None, epsilon: float) -> tuple[Array, Array]:
    if weight is not None and weight.shape != x.shape[-1:]:
        raise ValueError(f"a weight of shape {weight.shape} does not fit rows of {x.shape[-1]}")
    values = widened(x)
    inv_var = np.asarray(1 / np.sqrt(np.sum(values * values, axis=x.ndim - 1) / x.shape[-1] + epsilon))
    return like(x, values * inv_var[..., None] * (1 if weight is None else widened(weight))), inv_var


def rms_norm_grad(x: Array, weight: Array | None, inv_var: Array, out_grad: Array, epsilon: float) -> tuple[Array, ...]:
    normalised, upstream = widened(x) * inv_var[..., None], widened(out_grad)
    weighted = upstream if weight is None else upstream * widened(weight)
    x_grad = inv_var[..., None] * (weighted - normalised * np.mean(weighted * normalised, axis=-1, keepdims=True))
    return (like(x, x_grad),) if weight is None else (like(x, x_grad), unbroadcast(upstream * normalised, weight))
