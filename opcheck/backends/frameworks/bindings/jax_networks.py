"""Reductions, convolutions, attention and a few others in JAX."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from opcheck import dtypes
from opcheck.backends.frameworks.framework import Function, OpBinding

Ints = Sequence[int]
# A spec's `float` attribute is a float32 value, and so is its default.
_EPSILON = float(np.float32(1e-5))


def _reduction(function: Function, **differences: Any) -> OpBinding:
    def call(x: Any, axis: Ints = (), keepdim: bool = False) -> Any:
        return function(x, axis=tuple(axis) or None, keepdims=keepdim)

    return OpBinding(call, **differences)


def _var(x: Any, axis: Ints = (), unbiased: bool = True, keepdim: bool = False) -> Any:
    return jnp.var(x, tuple(axis) or None, ddof=int(unbiased), keepdims=keepdim)


def _p_norm(x: Any, porder: float = 2, axis: Ints = (), keepdim: bool = False) -> Any:
    return jnp.linalg.vector_norm(x, axis=tuple(axis) or None, keepdims=keepdim, ord=porder)


def _attention(
    q: Any, k: Any, v: Any, mask: Any = None, causal: bool = False, scale: float = 0, enable_gqa: bool = False
) -> Any:
    """JAX has the length before the heads, and always lets them be grouped."""
    q, k, v = (jnp.swapaxes(tensor, 1, 2) for tensor in (q, k, v))
    return jnp.swapaxes(jax.nn.dot_product_attention(q, k, v, mask=mask, is_causal=causal, scale=scale or None), 1, 2)


def _convolution(rank: int) -> OpBinding:
    ones, zeros = (1,) * rank, (0,) * rank

    def call(
        x: Any, filter: Any, strides: Ints = ones, paddings: Ints = zeros, dilations: Ints = ones, groups: int = 1
    ) -> Any:
        both_ends = [(padding, padding) for padding in paddings]
        return jax.lax.conv_general_dilated(x, filter, strides, both_ends, None, dilations, feature_group_count=groups)

    return OpBinding(call)


def _max_pool2d(x: Any, kernel_size: Ints, strides: Ints, paddings: Ints = (0, 0)) -> Any:
    both_ends = [(padding, padding) for padding in (0, 0, *paddings)]
    return jax.lax.reduce_window(x, -jnp.inf, jax.lax.max, (1, 1, *kernel_size), (1, 1, *strides), both_ends)


BINDINGS = {
    "mean": _reduction(jnp.mean),
    "max": _reduction(jnp.max),
    "min": _reduction(jnp.min),
    "prod": _reduction(jnp.prod, output_dtypes={("out", name): "uint64" for name in dtypes.UNSIGNED}),
    "all": _reduction(jnp.all),
    "any": _reduction(jnp.any),
    "var": OpBinding(_var),
    "logsumexp": _reduction(jax.nn.logsumexp),
    "frobenius_norm": _reduction(jnp.linalg.vector_norm),
    "p_norm": OpBinding(_p_norm),
    # Its default algorithm is documented to cancel.
    "layer_norm": OpBinding(
        partial(jax.nn.standardize, epsilon=_EPSILON, algorithm="stable"), lacks=("weight", "bias")
    ),
    "bmm": OpBinding(jax.lax.batch_matmul),
    "attention": OpBinding(_attention),
    "conv2d": _convolution(2),
    "conv3d": _convolution(3),
    "max_pool2d": OpBinding(_max_pool2d, lacks=("ceil_mode",)),
}
