"""Elementwise ops, transforms, copies and the basic layers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opcheck.backends.frameworks.paddle_operators import as_attribute, data_type
from opcheck.core.arrays import Array, dtype_name

Operator = Callable[..., Any]
Ints = tuple[int, ...]


def cast(operator: Operator, x: Array, dtype: int) -> Any:
    return operator("cast", x, in_dtype=data_type(dtype_name(x)), out_dtype=dtype)


def split(operator: Operator, x: Array, sections: Ints, axis: int) -> Any:
    return operator("split", x, pieces=len(sections), num=0, sections=sections, axis=axis)


def pad(operator: Operator, x: Array, paddings: Ints, pad_value: float) -> Any:
    if min(paddings, default=0) < 0:
        raise NotImplementedError("the operator does not crop")
    return operator("pad", x, paddings=paddings, pad_value=as_attribute(pad_value, x))


def _affine(x: Array, weight: Array | None, bias: Array | None) -> dict[str, Array]:
    """The operators need both, so a missing one is what Paddle's layers start with."""
    return {
        "Scale": np.ones(x.shape[1], x.dtype) if weight is None else weight,
        "Bias": np.zeros(x.shape[1], x.dtype) if bias is None else bias,
    }


def batch_norm(operator: Operator, x: Array, mean: Array, var: Array, weight: Any, bias: Any, epsilon: float) -> Any:
    inference = {"is_test": True, "use_global_stats": True, "momentum": 0.9, "data_layout": "NCHW"}
    return operator("batch_norm", x, Mean=mean, Variance=var, **_affine(x, weight, bias), epsilon=epsilon, **inference)


def pool2d(operator: Operator, x: Array, kind: str, ksize: Ints, strides: Ints, paddings: Ints, **attrs: bool) -> Any:
    window = {"ksize": ksize, "strides": strides, "paddings": paddings}
    return operator("pool2d", x, pooling_type=kind, global_pooling=False, adaptive=False, **window, **attrs)
