"""Normalisations."""

import math
from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Described, Ints, Node

_DOUBLE = 11  # in TensorProto
_FIXED_EPSILON = 1e-9  # of MeanVarianceNormalization, before it had the attribute


def _given_or(value: float, parameter: Any, x: Any, shape: Any) -> Any:
    """ONNX requires parameters that are optional in the spec."""
    if parameter is not None:
        return parameter
    return Described(x.dtype, shape) if isinstance(x, Described) else np.full(shape, value, x.dtype)


def _by_channel(x: Any, weight: Any, bias: Any) -> tuple[Any, Any]:
    return _given_or(1, weight, x, x.shape[1:2]), _given_or(0, bias, x, x.shape[1:2])


def _stash_type(x: Any) -> Arguments:
    """A normalisation's statistics are in float32 unless it is told otherwise."""
    return {"stash_type": _DOUBLE} if x.dtype == np.float64 else {}


def rms_norm(node: Node, x: Any, weight: Any, epsilon: float, axis: int = -1) -> Any:
    scale = _given_or(1, weight, x, x.shape[axis:])
    return node("RMSNormalization", x, scale, epsilon=epsilon, axis=axis, **_stash_type(x))


def layer_norm(node: Node, x: Any, weight: Any, bias: Any, epsilon: float, axis: int = -1) -> Any:
    scale = _given_or(1, weight, x, x.shape[axis:])
    return node("LayerNormalization", x, scale, bias, epsilon=epsilon, axis=axis, **_stash_type(x))


def group_norm(node: Node, x: Any, weight: Any, bias: Any, epsilon: float, groups: int) -> Any:
    parameters = _by_channel(x, weight, bias)
    return node("GroupNormalization", x, *parameters, epsilon=epsilon, num_groups=groups, **_stash_type(x))


def group_norm_inverse(name: str, seen: Arguments) -> Arguments:
    names = {"x": "X", "weight": "scale", "bias": "bias", "epsilon": "epsilon", "groups": "num_groups"}
    return {ours: seen[theirs] for ours, theirs in names.items()}


def instance_norm(node: Node, x: Any, weight: Any, bias: Any, epsilon: float) -> Any:
    return node("InstanceNormalization", x, *_by_channel(x, weight, bias), epsilon=epsilon)


def batch_norm(node: Node, x: Any, mean: Any, var: Any, weight: Any, bias: Any, training: bool, epsilon: float) -> Any:
    if training:
        return batch_norm_training(node, x, weight, bias, mean, var, None, epsilon)[0]
    return node("BatchNormalization", x, *_by_channel(x, weight, bias), mean.copy(), var.copy(), epsilon=epsilon)


def batch_norm_training(
    node: Node, x: Any, weight: Any, bias: Any, mean: Any, var: Any, momentum: float | None, epsilon: float
) -> Any:
    """A runtime may update the running statistics in place, so it gets copies."""
    inputs = x, *_by_channel(x, weight, bias), mean.copy(), var.copy()
    return node("BatchNormalization", *inputs, outputs=3, epsilon=epsilon, momentum=momentum, training_mode=1)


def batch_norm_training_inverse(name: str, seen: Arguments) -> Arguments | None:
    names = {"x": "X", "weight": "scale", "bias": "B", "running_mean": "input_mean", "running_var": "input_var"}
    names |= {"momentum": "momentum", "epsilon": "epsilon"}
    return {ours: seen[theirs] for ours, theirs in names.items()} if seen["training_mode"] else None


def normalize(node: Node, x: Any, porder: float, axis: int) -> Any:
    return node("LpNormalization", x, p=int(porder), axis=axis)


def normalize_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["input"], "porder": seen["p"], "axis": seen["axis"], "epsilon": 0}


def mean_variance_norm(node: Node, x: Any, axis: Ints, epsilon: float) -> Any:
    if not math.isclose(epsilon, _FIXED_EPSILON, rel_tol=1e-6):
        raise NotImplementedError(f"in this opset epsilon is {_FIXED_EPSILON}")
    return node("MeanVarianceNormalization", x, axes=axis or tuple(range(len(x.shape))))


def mean_variance_norm_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["X"], "axis": seen["axes"], "epsilon": seen.get("epsilon")}


def local_response_norm(node: Node, x: Any, size: int, alpha: float, beta: float, k: float) -> Any:
    return node("LRN", x, size=size, alpha=float(alpha), beta=float(beta), bias=float(k))


def local_response_norm_inverse(name: str, seen: Arguments) -> Arguments:
    attrs = {key: seen[key] for key in ("size", "alpha", "beta")}
    return {"x": seen["X"], **attrs, "k": seen["bias"], "leans_forward": seen["size"] % 2 == 0}
