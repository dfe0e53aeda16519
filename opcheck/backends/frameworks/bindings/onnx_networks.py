"""Reductions, normalisations and the layers of networks in ONNX Runtime."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.backends.frameworks.framework import Function, OpBinding
from opcheck.backends.frameworks.onnx_inference import Described

Ints = Sequence[int]


def _reduce(node: Function, op_type: str, x: Any, axis: Ints = (), keepdim: bool = False) -> Any:
    return node(op_type, x, np.array(axis, np.int64) if axis else None, keepdims=int(keepdim))


def _p_norm(node: Function, x: Any, porder: float = 2, **attrs: Any) -> Any:
    if porder not in (1, 2):
        raise NotImplementedError("ONNX has only the orders 1 and 2")
    return _reduce(node, f"ReduceL{porder:.0f}", x, **attrs)


def _given_or(value: float, parameter: Any, x: Any, axis: int) -> Any:
    """ONNX requires parameters that are optional here."""
    if parameter is not None:
        return parameter
    shape = (x.shape[axis],)
    return Described(x.dtype, shape) if isinstance(x, Described) else np.full(shape, value, x.dtype)


def _rms_norm(node: Function, x: Any, weight: Any = None, epsilon: float = 1e-6) -> Any:
    """ONNX Runtime's own name for it, from before the standard had RMSNormalization."""
    return node("SimplifiedLayerNormalization", x, _given_or(1, weight, x, -1), epsilon=epsilon)


def _layer_norm(node: Function, x: Any, weight: Any = None, bias: Any = None, epsilon: float = 1e-5) -> Any:
    return node("LayerNormalization", x, _given_or(1, weight, x, -1), bias, epsilon=epsilon)


def _group_norm(
    node: Function, x: Any, weight: Any = None, bias: Any = None, epsilon: float = 1e-5, groups: int = 1
) -> Any:
    parameters = _given_or(1, weight, x, 1), _given_or(0, bias, x, 1)
    # The statistics are in float32 unless it is told otherwise.
    precision = {"stash_type": 11} if x.dtype == np.float64 else {}
    return node("GroupNormalization", x, *parameters, epsilon=epsilon, num_groups=groups, **precision)


def _batch_norm(
    node: Function,
    x: Any,
    *running: Any,
    weight: Any = None,
    bias: Any = None,
    training: bool = False,
    epsilon: float = 1e-5,
) -> Any:
    """Training updates the running statistics in place, so it gets copies."""
    copies = [one if isinstance(one, Described) else one.copy() for one in running]
    inputs = x, _given_or(1, weight, x, 1), _given_or(0, bias, x, 1), *copies
    if training:
        return node("BatchNormalization", *inputs, outputs=3, epsilon=epsilon, training_mode=1)[0]
    return node("BatchNormalization", *inputs, epsilon=epsilon)


def _attention(
    node: Function,
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    causal: bool = False,
    scale: float = 0,
    enable_gqa: bool = False,
) -> Any:
    """Its heads may always be grouped."""
    if q.dtype == np.float64:
        raise NotImplementedError("ONNX defines the scale in float32, and the spec's has the tensor's precision")
    return node("Attention", q, k, v, mask, opset=23, is_causal=int(causal), scale=float(scale) or None)


def _rotary_embedding(node: Function, x: Any, cos: Any, sin: Any, interleaved: bool = False) -> Any:
    """It has tables for each member of the batch."""

    def batched(table: Any) -> Any:
        shape = (*x.shape[:1], *table.shape)
        return Described(table.dtype, shape) if isinstance(table, Described) else np.broadcast_to(table, shape).copy()

    return node("RotaryEmbedding", x, batched(cos), batched(sin), opset=23, interleaved=int(interleaved))


def _convolution(node: Function, x: Any, filter: Any, paddings: Ints = (), groups: int = 1, **attrs: Any) -> Any:
    return node("Conv", x, filter, pads=[*paddings] * 2 or None, group=groups, **attrs)


def _pooling(
    node: Function, op_type: str, x: Any, kernel_size: Ints, strides: Ints, paddings: Ints = (0, 0), **flags: bool
) -> Any:
    attrs = {"ceil_mode": int(flags.get("ceil_mode", False))}
    attrs |= {} if flags.get("exclusive", True) else {"count_include_pad": 1}
    return node(op_type, x, kernel_shape=kernel_size, strides=strides, pads=[*paddings] * 2, **attrs)


def _stft(node: Function, x: Any, window: Any, n_fft: int, hop_length: int, onesided: bool = True) -> Any:
    """STFT has a trailing axis for the parts of a number, and the frames before the bins."""
    signal = Described(x.dtype, (*x.shape, 1)) if isinstance(x, Described) else x[..., None]
    parts = node("STFT", signal, np.array(hop_length), window, np.array(n_fft), onesided=int(onesided))
    dtype = np.result_type(x.dtype, np.complex64)
    if isinstance(parts, Described):
        return Described(dtype, (parts.shape[0], parts.shape[2], parts.shape[1]))
    return parts.view(dtype)[..., 0].mT


def bindings(node: Function) -> dict[str, OpBinding]:
    def reduction(op_type: str, **differences: Any) -> OpBinding:
        return OpBinding(partial(_reduce, node, op_type), **differences)

    return {
        # The standard leaves the mean of no elements undefined.
        "mean": reduction("ReduceMean", variants=dict.fromkeys(dtypes.FLOATS, "empty-mean-is-zero")),
        "max": reduction("ReduceMax"),
        "min": reduction("ReduceMin"),
        "prod": reduction("ReduceProd", output_dtypes={("out", name): name for name in dtypes.INTEGERS}),
        "logsumexp": reduction("ReduceLogSumExp"),
        "frobenius_norm": reduction("ReduceL2"),
        "p_norm": OpBinding(partial(_p_norm, node)),
        "rms_norm": OpBinding(partial(_rms_norm, node)),
        "layer_norm": OpBinding(partial(_layer_norm, node)),
        "group_norm": OpBinding(partial(_group_norm, node)),
        "batch_norm": OpBinding(partial(_batch_norm, node)),
        "dot": OpBinding(partial(node, "MatMul")),
        "cross_entropy": OpBinding(partial(node, "SoftmaxCrossEntropyLoss", ignore_index=-100)),
        "attention": OpBinding(partial(_attention, node)),
        "rotary_embedding": OpBinding(partial(_rotary_embedding, node)),
        "conv2d": OpBinding(partial(_convolution, node)),
        "conv3d": OpBinding(partial(_convolution, node)),
        "max_pool2d": OpBinding(partial(_pooling, node, "MaxPool")),
        "avg_pool2d": OpBinding(partial(_pooling, node, "AveragePool")),
        "stft": OpBinding(partial(_stft, node), lacks=("normalized",)),
    }
