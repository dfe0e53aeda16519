"""Reductions, normalisations and the layers of networks in torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from opcheck.backends.frameworks.framework import Function, OpBinding

Ints = Sequence[int]
# A spec's `float` attribute is a float32 value, and so is its default.
_EPSILON, _RMS_EPSILON = np.array([1e-5, 1e-6], np.float32).tolist()


def _reduction(function: Function, **differences: Any) -> OpBinding:
    def call(x: Any, axis: Ints = (), keepdim: bool = False) -> Any:
        return function(x, dim=tuple(axis or range(x.ndim)), keepdim=keepdim)

    return OpBinding(call, **differences)


def _prod(x: Any, axis: Ints = (), keepdim: bool = False) -> Any:
    """torch.prod takes one axis or all, so several are joined first."""
    if len(axis) == 1:
        return torch.prod(x, axis[0], keepdim)
    out = torch.prod(x.movedim(list(axis), list(range(len(axis)))).flatten(0, len(axis) - 1), 0) if axis else x.prod()
    for place in sorted(one % x.ndim for one in axis or range(x.ndim)) if keepdim else ():
        out = out.unsqueeze(place)
    return out


def _var(x: Any, axis: Ints = (), unbiased: bool = True, keepdim: bool = False) -> Any:
    return torch.var(x, axis or None, correction=int(unbiased), keepdim=keepdim)


def _p_norm(x: Any, porder: float = 2, axis: Ints = (), keepdim: bool = False) -> Any:
    return torch.linalg.vector_norm(x, porder, axis or None, keepdim)


def _rms_norm(x: Any, weight: Any = None, epsilon: float = _RMS_EPSILON) -> Any:
    return torch.rms_norm(x, x.shape[-1:], weight, epsilon)


def _layer_norm(x: Any, weight: Any = None, bias: Any = None, epsilon: float = _EPSILON) -> Any:
    return functional.layer_norm(x, x.shape[-1:], weight, bias, epsilon)


def _group_norm(x: Any, weight: Any = None, bias: Any = None, epsilon: float = _EPSILON, groups: int = 1) -> Any:
    # functional.group_norm refuses a batch of one group of one element.
    return torch.group_norm(x, groups, weight, bias, epsilon)


def _batch_norm(x: Any, running_mean: Any, running_var: Any, epsilon: float = _EPSILON, **named: Any) -> Any:
    """Copies of the running statistics, since training updates them."""
    return functional.batch_norm(x, running_mean.detach().clone(), running_var.detach().clone(), eps=epsilon, **named)


def _attention(
    q: Any, k: Any, v: Any, mask: Any = None, causal: bool = False, scale: float = 0, enable_gqa: bool = False
) -> Any:
    if causal and mask is not None:
        raise NotImplementedError("it is documented to take a mask or is_causal, not both")
    return functional.scaled_dot_product_attention(
        q, k, v, mask, is_causal=causal, scale=scale or None, enable_gqa=enable_gqa
    )


def _rotary_embedding(x: Any, cos: Any, sin: Any, interleaved: bool = False) -> Any:
    if x.requires_grad or cos.requires_grad or sin.requires_grad:
        raise NotImplementedError("the op has no backward")
    tables = (table.expand(x.shape[0], *table.shape) for table in (cos, sin))
    return torch.onnx.ops.rotary_embedding(x, *tables, interleaved=interleaved)


def _convolution(function: Function) -> OpBinding:
    def call(x: Any, filter: Any, strides: Any = 1, paddings: Any = 0, dilations: Any = 1, groups: int = 1) -> Any:
        return function(x, filter, None, strides, paddings, dilations, groups)

    return OpBinding(call)


def _max_pool2d(x: Any, kernel_size: Ints, strides: Ints, paddings: Any = 0, ceil_mode: bool = False) -> Any:
    return torch.max_pool2d(x, kernel_size, strides, paddings, ceil_mode=ceil_mode)


def _avg_pool2d(
    x: Any, kernel_size: Ints, strides: Ints, paddings: Any = 0, ceil_mode: bool = False, exclusive: bool = True
) -> Any:
    return functional.avg_pool2d(x, kernel_size, strides, paddings, ceil_mode, not exclusive)


def _stft(x: Any, window: Any, n_fft: int, hop_length: int, normalized: bool = False, onesided: bool = True) -> Any:
    flags: dict[str, Any] = {"center": False, "normalized": normalized, "onesided": onesided, "return_complex": True}
    return torch.stft(x, n_fft, hop_length, window=window, **flags)


# Documented: all and any of uint8 are uint8.
_KEEPS_UINT8 = {("out", "uint8"): "uint8"}
BINDINGS = {
    "mean": _reduction(torch.mean),
    "max": _reduction(torch.amax),
    "min": _reduction(torch.amin),
    "prod": OpBinding(_prod),
    "all": _reduction(torch.all, output_dtypes=_KEEPS_UINT8),
    "any": _reduction(torch.any, output_dtypes=_KEEPS_UINT8),
    "var": OpBinding(_var),
    "logsumexp": _reduction(torch.logsumexp),
    "frobenius_norm": _reduction(torch.linalg.vector_norm),
    "p_norm": OpBinding(_p_norm),
    "rms_norm": OpBinding(_rms_norm),
    "layer_norm": OpBinding(_layer_norm),
    "group_norm": OpBinding(_group_norm),
    "batch_norm": OpBinding(_batch_norm),
    "cross_entropy": OpBinding(functional.cross_entropy),
    "attention": OpBinding(_attention),
    "rotary_embedding": OpBinding(_rotary_embedding),
    "conv2d": _convolution(functional.conv2d),
    "conv3d": _convolution(functional.conv3d),
    "max_pool2d": OpBinding(_max_pool2d),
    "avg_pool2d": OpBinding(_avg_pool2d),
    "stft": OpBinding(_stft),
}
