"""Ops that move, index, order and scan in JAX."""

from typing import Any

import jax
import jax.numpy as jnp
from numpy.lib.array_utils import normalize_axis_index

from opcheck import dtypes
from opcheck.backends.frameworks.framework import Function, OpBinding

_KEEPS_INTEGERS = {("out", name): name for name in dtypes.INTEGERS}


def _flatten(x: Any, start_axis: int = 0, stop_axis: int = -1) -> Any:
    start, stop = (normalize_axis_index(axis, x.ndim) for axis in (start_axis, stop_axis))
    return jax.lax.collapse(x, start, stop + 1)


def _split(x: Any, sections: list[int], axis: int = 0) -> Any:
    return jax.lax.split(x, sections, normalize_axis_index(axis, x.ndim))


def _pad(x: Any, paddings: list[int], pad_value: complex = 0) -> Any:
    return jnp.pad(x, list(zip(paddings[::2], paddings[1::2], strict=True)), constant_values=pad_value)


def _slice(x: Any, axes: list[int], starts: list[int], ends: list[int]) -> Any:
    window = [slice(None)] * x.ndim
    for axis, start, end in zip(axes, starts, ends, strict=True):
        window[axis] = slice(start, end)
    return x[tuple(window)]


def _index_add(x: Any, index: Any, add_value: Any, axis: int = 0) -> Any:
    return x.at[(slice(None),) * normalize_axis_index(axis, x.ndim) + (index,)].add(add_value)


def _searchsorted(sorted_sequence: Any, values: Any, right: bool = False) -> Any:
    if sorted_sequence.ndim > 1:
        raise NotImplementedError("searchsorted is documented to take one sequence")
    return jnp.searchsorted(sorted_sequence, values, "right" if right else "left")


def _extreme(function: Function) -> OpBinding:
    def call(x: Any, axis: int = -1, keepdim: bool = False, flatten: bool = False) -> Any:
        return function(x, None if flatten else axis, keepdims=keepdim)

    return OpBinding(call)


def _scan(function: Function, *lacks: str) -> OpBinding:
    """`lax` takes no negative axis."""

    def call(x: Any, axis: int = -1, reverse: bool = False) -> Any:
        return function(x, normalize_axis_index(axis, x.ndim), reverse)

    return OpBinding(call, lacks=lacks)


BINDINGS = {
    "reshape": OpBinding(jnp.reshape),
    "flatten": OpBinding(_flatten),
    "squeeze": OpBinding(lambda x, axis=(): jnp.squeeze(x, tuple(axis) or None)),
    "unsqueeze": OpBinding(jnp.expand_dims),
    "transpose": OpBinding(lambda x, perm: jnp.transpose(x, perm)),
    "flip": OpBinding(jnp.flip),
    "roll": OpBinding(lambda x, shifts, axis=(): jnp.roll(x, shifts, tuple(axis) or None)),
    "concat": OpBinding(jnp.concatenate),
    "stack": OpBinding(jnp.stack),
    "split": OpBinding(_split),
    "tile": OpBinding(lambda x, repeat_times: jnp.tile(x, repeat_times)),
    "expand_as": OpBinding(lambda x, y: jnp.broadcast_to(x, y.shape)),
    "pad": OpBinding(_pad),
    "slice": OpBinding(_slice),
    "tril": OpBinding(lambda x, diagonal=0: jnp.tril(x, diagonal)),
    "triu": OpBinding(lambda x, diagonal=0: jnp.triu(x, diagonal)),
    "diagonal": OpBinding(jnp.diagonal),
    "gather_nd": OpBinding(lambda x, index: x[jnp.unstack(index, axis=-1)]),
    "take_along_axis": OpBinding(jnp.take_along_axis),
    "embedding": OpBinding(lambda x, weight: jnp.take(weight, x, 0), lacks=("padding_idx",)),
    "scatter": OpBinding(lambda x, index, updates: x.at[index].set(updates), lacks=("overwrite",)),
    "index_add": OpBinding(_index_add),
    "sort": OpBinding(jnp.sort),
    "argsort": OpBinding(lambda x, stable=False, **attrs: jnp.argsort(x, stable=stable, **attrs)),
    "searchsorted": OpBinding(
        _searchsorted, lacks=("out_int32",), output_dtypes={("out", name): "int32" for name in dtypes.ALL}
    ),
    "argmax": _extreme(jnp.argmax),
    "argmin": _extreme(jnp.argmin),
    "cumsum": OpBinding(
        lambda x, axis=-1, flatten=False: jnp.cumsum(x, None if flatten else axis),
        lacks=("exclusive", "reverse"),
        output_dtypes=_KEEPS_INTEGERS,
    ),
    "cumprod": OpBinding(
        lambda x, dim=-1: jnp.cumprod(x, dim), lacks=("exclusive", "reverse"), output_dtypes=_KEEPS_INTEGERS
    ),
    "cummax": _scan(jax.lax.cummax),
    "logcumsumexp": _scan(jax.lax.cumlogsumexp, "flatten"),
}
