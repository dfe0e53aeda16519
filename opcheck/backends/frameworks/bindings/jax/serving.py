"""Attention and grouped products."""

from typing import Any


def dot_product_attention(
    jax: Any,
    q: Any,
    k: Any,
    v: Any,
    mask: Any,
    bias: Any,
    key_lengths: Any,
    causal: bool,
    scale: float,
    enable_gqa: bool,
    alignment: str,
    window_left: int,
    window_right: int,
) -> Any:
    """JAX has the length before the heads, and always lets the heads be grouped."""
    has_window = window_left >= 0 or window_right >= 0
    if {"none": False, "start": False, "end": True}[alignment] and (causal or has_window):
        raise NotImplementedError("it puts the queries at the start of the keys")
    window = tuple(2**30 if side < 0 else side for side in (window_left, window_right)) if has_window else None
    lengths = None if key_lengths is None else key_lengths.astype("int32")
    q, k, v = (jax.numpy.swapaxes(tensor, 1, 2) for tensor in (q, k, v))
    attrs = {"scale": scale or None, "is_causal": causal, "key_value_seq_lengths": lengths, "local_window_size": window}
    return jax.numpy.swapaxes(jax.nn.dot_product_attention(q, k, v, bias, mask, **attrs), 1, 2)


def _group_sizes(jax: Any, offsets: Any) -> Any:
    return jax.numpy.diff(offsets, prepend=0).astype("int32")


def grouped_matmul(jax: Any, x: Any, y: Any, offsets: Any, transpose_y: bool) -> Any:
    return jax.lax.ragged_dot(x, jax.numpy.swapaxes(y, 1, 2) if transpose_y else y, _group_sizes(jax, offsets))


def grouped_inner_matmul(jax: Any, x: Any, y: Any, offsets: Any) -> Any:
    axes = jax.lax.RaggedDotDimensionNumbers((([1], [0]), ([], [])), lhs_ragged_dimensions=[1], rhs_group_dimensions=[])
    return jax.lax.ragged_dot_general(x, y, _group_sizes(jax, offsets), axes)
