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


def pool_planes(operator: Operator, x: Array, kind: str, size: Ints | None) -> Any:
    """To this size, or else to one element."""
    window = {"ksize": size or (1, 1), "strides": (1, 1), "paddings": (0, 0), "ceil_mode": False, "exclusive": True}
    return operator("pool2d", x, pooling_type=kind, global_pooling=not size, adaptive=bool(size), **window)


def instance_norm(operator: Operator, x: Array, weight: Any, bias: Any, epsilon: float) -> Any:
    return operator("instance_norm", x, **_affine(x, weight, bias), epsilon=epsilon)


def unstack(operator: Operator, x: Array, axis: int) -> Any:
    if not (count := x.shape[axis]):
        raise NotImplementedError("an operator has at least one output")
    return operator("unstack", x, pieces=count, num=count, axis=axis)


def strided_slice(operator: Operator, x: Array, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Any:
    window = {"axes": axes, "starts": starts, "ends": ends, "strides": strides}
    return operator("strided_slice", Input=x, **window, infer_flags=(1,) * len(axes), decrease_axis=())


def resize(operator: Operator, x: Array, method: str, size: Ints, align_corners: bool) -> Any:
    """An `align_mode` of 0 puts the samples at the middles of the pixels."""
    how = {"interp_method": method, "align_corners": align_corners, "align_mode": 0}
    return operator(f"{method}_interp_v2", x, out_h=size[0], out_w=size[1], **how)


def convolve_transposed(
    operator: Operator, x: Array, weight: Array, strides: Ints, paddings: Ints, groups: int, dilations: Ints
) -> Any:
    window = {"strides": strides, "paddings": paddings, "dilations": dilations}
    return operator("conv2d_transpose", Input=x, Filter=weight, groups=groups, **window)


def prelu(operator: Operator, x: Array, alpha: Array) -> Any:
    """The slope is one number, one for each channel, or one for each element of a sample."""
    slopes = alpha.reshape((1,) * (x.ndim - alpha.ndim) + alpha.shape)
    mode = "all" if slopes.size == 1 else "channel" if slopes.size == slopes.shape[1] else "element"
    slopes = np.broadcast_to(slopes, (1, *x.shape[1:])).copy() if mode == "element" else slopes.ravel()
    return operator("prelu", x, Alpha=slopes, mode=mode, data_format="NCHW")
