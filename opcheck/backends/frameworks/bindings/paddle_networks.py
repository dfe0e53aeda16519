"""Reductions, normalisations and the layers of networks in Paddle."""

import inspect
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.backends.frameworks.framework import Function, OpBinding
from opcheck.backends.frameworks.paddle_bindings import IS_VERSION_2, paddle

Ints = Sequence[int]
# A spec's `float` attribute is a float32 value, and so is its default.
_EPSILON = float(np.float32(1e-5))
functional = paddle.nn.functional
_OF_ATTENTION = inspect.signature(functional.scaled_dot_product_attention).parameters
# Documented: max and min give each tied element the whole gradient. From 3.3 they share it out instead.
_TIES = (
    dict.fromkeys(dtypes.FLOATS, "unshared-ties")
    if IS_VERSION_2 or paddle.__version__.startswith(("3.0.", "3.1.", "3.2."))
    else {}
)


def _reduction(function: Function, **differences: Any) -> OpBinding:
    return OpBinding(lambda x, axis=(), **attrs: function(x, axis=axis or None, **attrs), **differences)


def _logsumexp(x: Any, **attrs: Any) -> Any:
    if len(x.shape) > 4:
        raise NotImplementedError("it is documented to take no more than 4 dimensions")
    return paddle.logsumexp(x, **attrs)


def _frobenius_norm(x: Any, axis: Ints = (), keepdim: bool = False) -> Any:
    """The API reaches this op only for two axes, and p_norm for any other number."""
    if len(axis) == 2:
        return paddle.linalg.norm(x, "fro", axis, keepdim)
    return _p_norm(x, 2, axis, keepdim)


def _p_norm(x: Any, porder: float = 2, axis: Ints = (), keepdim: bool = False) -> Any:
    if IS_VERSION_2 and len(axis) > 2:
        raise NotImplementedError("norm takes at most two axes")
    function = paddle.linalg.norm if IS_VERSION_2 else paddle.linalg.vector_norm
    return function(x, porder, axis[0] if len(axis) == 1 else axis or None, keepdim)


def _layer_norm(x: Any, **named: Any) -> Any:
    if len(x.shape) == 1:
        raise NotImplementedError("LayerNorm is documented to take 2 dimensions or more")
    return functional.layer_norm(x, list(x.shape[-1:]), **named)


def _group_norm(x: Any, groups: int = 1, **named: Any) -> Any:
    return functional.group_norm(x, groups, **named)


def _batch_norm(x: Any, running_mean: Any, running_var: Any, weight: Any = None, bias: Any = None, **attrs: Any) -> Any:
    """Copies of the running statistics, since training updates them."""
    return functional.batch_norm(x, running_mean.detach().clone(), running_var.detach().clone(), weight, bias, **attrs)


def _attention(q: Any, k: Any, v: Any, mask: Any = None, causal: bool = False, **attrs: Any) -> Any:
    """Paddle has the length before the heads."""
    if causal and mask is not None:
        raise NotImplementedError("it takes a mask or is_causal, not both")
    swapped = (paddle.transpose(tensor, [0, 2, 1, 3]) for tensor in (q, k, v))
    given = {name: value for name, value in attrs.items() if value}
    out = functional.scaled_dot_product_attention(*swapped, mask, is_causal=causal, **given)
    return paddle.transpose(out, [0, 2, 1, 3])


def _convolution(function: Function) -> OpBinding:
    def call(x: Any, filter: Any, strides: Any = 1, paddings: Any = 0, dilations: Any = 1, groups: int = 1) -> Any:
        return function(x, filter, None, strides, paddings, dilations, groups)

    return OpBinding(call)


def _pooling(function: Function) -> OpBinding:
    def call(x: Any, kernel_size: Ints, strides: Ints, paddings: Any = 0, **flags: bool) -> Any:
        return function(x, kernel_size, strides, paddings, **flags)

    return OpBinding(call)


def _stft(x: Any, window: Any, n_fft: int, hop_length: int, normalized: bool = False, onesided: bool = True) -> Any:
    return paddle.signal.stft(
        x, n_fft, hop_length, window=window, center=False, normalized=normalized, onesided=onesided
    )


BINDINGS = {
    "mean": _reduction(paddle.mean),
    "max": _reduction(paddle.max, variants=_TIES),
    "min": _reduction(paddle.min, variants=_TIES),
    # Documented: the result has the dtype of x.
    "prod": _reduction(paddle.prod, output_dtypes={("out", name): name for name in dtypes.INTEGERS}),
    "all": _reduction(paddle.all),
    "any": _reduction(paddle.any),
    "var": _reduction(paddle.var),
    "logsumexp": _reduction(_logsumexp),
    "frobenius_norm": OpBinding(_frobenius_norm),
    "p_norm": OpBinding(_p_norm),
    "layer_norm": OpBinding(partial(_layer_norm, epsilon=_EPSILON)),
    "group_norm": OpBinding(partial(_group_norm, epsilon=_EPSILON) if hasattr(functional, "group_norm") else None),
    "batch_norm": OpBinding(partial(_batch_norm, epsilon=_EPSILON)),
    "attention": OpBinding(
        _attention, lacks=tuple(name for name in ("scale", "enable_gqa") if name not in _OF_ATTENTION)
    ),
    "conv2d": _convolution(functional.conv2d),
    "conv3d": _convolution(functional.conv3d),
    "max_pool2d": _pooling(functional.max_pool2d),
    "avg_pool2d": _pooling(functional.avg_pool2d),
    "stft": OpBinding(_stft),
}
