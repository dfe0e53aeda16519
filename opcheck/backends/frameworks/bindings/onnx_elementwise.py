"""Activations, functions of one or two tensors, and logic in ONNX."""

from functools import partial
from typing import Any

import numpy as np
from onnx import helper

from opcheck import dtypes
from opcheck.arrays import NUMPY_DTYPES
from opcheck.backends.frameworks.framework import Function, OpBinding

_CAPITALISED = (
    *("relu", "elu", "sigmoid", "mish", "softsign", "abs", "sign", "exp", "log", "sqrt", "reciprocal", "erf"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("floor", "ceil", "where", "equal"),
)
_OP_TYPES = {name: name.capitalize() for name in _CAPITALISED} | {
    "hardswish": "HardSwish",
    "log_softmax": "LogSoftmax",
    "isnan": "IsNaN",
    "isinf": "IsInf",
    "less_than": "Less",
    "less_equal": "LessOrEqual",
    "greater_than": "Greater",
    "greater_equal": "GreaterOrEqual",
    **{f"logical_{name}": name.capitalize() for name in ("and", "or", "xor", "not")},
    **{f"bitwise_{name}": f"Bitwise{name.capitalize()}" for name in ("and", "or", "xor", "not")},
}


def bindings(node: Function) -> dict[str, OpBinding]:
    def clip(x: Any, min: float | None = None, max: float | None = None) -> Any:
        return node("Clip", x, *(None if bound is None else np.array(bound, x.dtype) for bound in (min, max)))

    def cast(x: Any, dtype: str) -> Any:
        if dtype == "bfloat16":
            raise NotImplementedError("NumPy arrays cannot carry bfloat16 out")
        return node("Cast", x, to=helper.np_dtype_to_tensor_dtype(NUMPY_DTYPES[dtype]))

    def in_float32(op_type: str, x: Any, **attrs: float) -> Any:
        if x.dtype == np.float64:
            raise NotImplementedError("ONNX's attributes are float32, and the spec's have the tensor's precision")
        return node(op_type, x, **{name: float(value) for name, value in attrs.items()})

    return {name: OpBinding(partial(node, op_type)) for name, op_type in _OP_TYPES.items()} | {
        "leaky_relu": OpBinding(lambda x, negative_slope=0.01: in_float32("LeakyRelu", x, alpha=negative_slope)),
        "selu": OpBinding(
            lambda x, scale=1.0507009873554805, alpha=1.6732632423543772: in_float32(
                "Selu", x, gamma=scale, alpha=alpha
            )
        ),
        "hardsigmoid": OpBinding(
            lambda x, slope=1 / 6, offset=0.5: in_float32("HardSigmoid", x, alpha=slope, beta=offset)
        ),
        "gelu": OpBinding(lambda x, approximate=False: node("Gelu", x, approximate="tanh" if approximate else "none")),
        "softplus": OpBinding(partial(node, "Softplus"), lacks=("beta", "threshold")),
        "softshrink": OpBinding(lambda x, threshold=0.5: node("Shrink", x, bias=threshold, lambd=threshold)),
        "round": OpBinding(partial(node, "Round"), lacks=("decimals",)),
        "cast": OpBinding(cast),
        "clip": OpBinding(clip, variants=dict.fromkeys(dtypes.FLOATS, "finite-default-bounds")),
    }
