"""Arithmetic, fills, Fourier transforms and a few others in JAX."""

import operator
from typing import Any

import jax
import jax.numpy as jnp

from opcheck import dtypes
from opcheck.backends.frameworks.framework import Function, OpBinding, promotion_table


def _promote(one: str, other: str) -> str:
    """JAX's own statement of its rule, which its kernels must keep."""
    return str(jnp.result_type(one, 0.5 if other == "float" else other))


def _arithmetic(function: Function, with_scalar: Function, takes_complex: bool = True) -> OpBinding:
    table = promotion_table(_promote, true_division=function is jnp.divide)
    if function is jnp.divide:
        # Integers of up to 32 bits are divided in float32.
        table |= {(name, other): "float32" for name in dtypes.INTEGERS if "64" not in name for other in (name, "int")}
    promotions = {pair: to for pair, to in table.items() if takes_complex or "complex" not in to}
    return OpBinding(function, with_scalar=with_scalar, scalar_operands=("x", "y"), promotions=promotions)


def _matmul(x: Any, y: Any, transpose_x: bool = False, transpose_y: bool = False) -> Any:
    return jnp.matmul(x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y)


_OPPOSITE = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def _fft_c2c(x: Any, axes: list[int], normalization: str, forward: bool) -> Any:
    return (jnp.fft.fftn if forward else jnp.fft.ifftn)(x, axes=axes, norm=normalization)


def _fft_r2c(x: Any, axes: list[int], normalization: str, forward: bool, onesided: bool) -> Any:
    if not onesided:
        return _fft_c2c(x, axes, normalization, forward)
    if forward:
        return jnp.fft.rfftn(x, axes=axes, norm=normalization)
    return jnp.fft.rfftn(x, axes=axes, norm=_OPPOSITE[normalization]).conj()


def _fft_c2r(x: Any, axes: list[int], normalization: str, forward: bool, last_dim_size: int = 0) -> Any:
    lengths = [*(x.shape[axis] for axis in axes[:-1]), last_dim_size] if last_dim_size else None
    if forward:
        return jnp.fft.irfftn(x.conj(), lengths, axes, _OPPOSITE[normalization])
    return jnp.fft.irfftn(x, lengths, axes, normalization)


BINDINGS = {
    "minimum": OpBinding(jnp.minimum),
    "maximum": OpBinding(jnp.maximum),
    "add": _arithmetic(jnp.add, operator.add),
    "subtract": _arithmetic(jnp.subtract, operator.sub),
    "multiply": _arithmetic(jnp.multiply, operator.mul),
    "divide": _arithmetic(jnp.divide, operator.truediv),
    "floor_divide": _arithmetic(jnp.floor_divide, operator.floordiv, takes_complex=False),
    "remainder": _arithmetic(jnp.remainder, operator.mod, takes_complex=False),
    "pow": _arithmetic(jnp.power, operator.pow),
    "fill": OpBinding(lambda x, value=0: jnp.full_like(x, value)),
    "fill_diagonal": OpBinding(lambda x, value=0: jnp.fill_diagonal(x, value, inplace=False), lacks=("offset", "wrap")),
    "matmul": OpBinding(_matmul),
    "sum": OpBinding(
        lambda x, axis=(), keepdim=False: jnp.sum(x, tuple(axis) or None, keepdims=keepdim),
        output_dtypes={("out", name): "uint64" for name in dtypes.UNSIGNED},
    ),
    "softmax": OpBinding(jax.nn.softmax),
    "gather": OpBinding(lambda x, index, axis=0: jnp.take(x, index, axis)),
    "topk": OpBinding(
        lambda x, k=1, **attrs: tuple(jax.lax.top_k(x, k, **attrs)),
        lacks=("largest", "sorted"),
        output_dtypes={("indices", name): "int32" for name in dtypes.ALL},
    ),
    "fft_c2c": OpBinding(_fft_c2c),
    "fft_r2c": OpBinding(_fft_r2c),
    "fft_c2r": OpBinding(_fft_c2r),
}
