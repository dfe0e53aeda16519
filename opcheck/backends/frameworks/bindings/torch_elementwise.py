"""Activations, functions of one or two tensors, and logic in torch."""

from typing import Any

import torch
from torch.nn import functional

from opcheck.backends.frameworks.framework import OpBinding

_WITH_IN_PLACE_FORMS = (
    *("abs", "sign", "exp", "expm1", "log", "log1p", "log2", "log10", "sqrt", "rsqrt", "reciprocal", "square"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
    *("erf", "erfinv", "lgamma", "digamma", "floor", "ceil", "round", "trunc", "relu", "sigmoid"),
    *("hypot", "copysign", "bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_not"),
)


def _clip(x: Any, min: float | None = None, max: float | None = None, out: Any = None) -> Any:
    if min is None and max is None:
        min = -torch.inf if x.is_floating_point() else torch.iinfo(x.dtype).min  # clamp needs a bound
    return torch.clamp(x, min, max, out=out)


def _hardtanh(x: Any, min: float = -1, max: float = 1, inplace: bool = False) -> Any:
    return functional.hardtanh(x, min, max, inplace)


BINDINGS = {
    **{name: OpBinding(getattr(torch, name), getattr(torch.Tensor, f"{name}_")) for name in _WITH_IN_PLACE_FORMS},
    **{
        name: OpBinding(getattr(functional, name))
        for name in ("relu6", "silu", "mish", "logsigmoid", "softplus", "softsign", "hardswish")
    },
    "swish": OpBinding(functional.silu),
    "leaky_relu": OpBinding(functional.leaky_relu, functional.leaky_relu_),
    "elu": OpBinding(functional.elu, functional.elu_),
    "selu": OpBinding(functional.selu, lacks=("scale", "alpha")),
    "gelu": OpBinding(lambda x, approximate=False: functional.gelu(x, approximate="tanh" if approximate else "none")),
    "softshrink": OpBinding(lambda x, threshold=0.5: functional.softshrink(x, threshold)),
    "hardsigmoid": OpBinding(functional.hardsigmoid, lacks=("slope", "offset")),
    "hardtanh": OpBinding(_hardtanh, lambda x, **bounds: _hardtanh(x, **bounds, inplace=True)),
    "log_softmax": OpBinding(lambda x, axis=-1: torch.log_softmax(x, axis)),
    "logit": OpBinding(lambda x, eps=0: torch.logit(x, eps or None), lambda x, eps=0: x.logit_(eps or None)),
    "cast": OpBinding(lambda x, dtype: x.to(getattr(torch, dtype))),
    # torch refuses the whole backward pass if it is asked for the parameter's gradient, which the spec leaves open.
    "gammaincc": OpBinding(lambda x, y: torch.special.gammaincc(x.detach(), y)),
    "clip": OpBinding(_clip, lambda x, **bounds: _clip(x, **bounds, out=x)),
    "equal": OpBinding(torch.eq),
    "less_than": OpBinding(torch.lt),
    "greater_than": OpBinding(torch.gt),
    "isclose": OpBinding(torch.isclose),
}
