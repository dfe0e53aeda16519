"""The activations and functions of one or two tensors whose names or defaults differ in Paddle."""

import inspect
from typing import Any

from opcheck import dtypes
from opcheck.backends.frameworks.framework import OpBinding
from opcheck.backends.frameworks.paddle_bindings import paddle

functional = paddle.nn.functional

_RELEASE = tuple(int(part) for part in paddle.__version__.split(".")[:2])
_ROUNDS_HALVES_AWAY = (0, 0) < _RELEASE < (3, 3)  # a development build is 0.0.0


def _isclose(x: Any, y: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
    if x.shape != y.shape:
        raise NotImplementedError("isclose does not broadcast")
    return paddle.isclose(x, y, float(rtol), float(atol), equal_nan)


BINDINGS = {
    "isclose": OpBinding(_isclose),
    "relu": OpBinding(functional.relu, functional.relu_),
    "leaky_relu": OpBinding(functional.leaky_relu, functional.leaky_relu_),
    "elu": OpBinding(functional.elu, functional.elu_),
    "hardtanh": OpBinding(functional.hardtanh, functional.hardtanh_),
    "hardsigmoid": OpBinding(lambda x, slope=1 / 6, offset=0.5: functional.hardsigmoid(x, slope, offset)),
    "logsigmoid": OpBinding(functional.log_sigmoid),
    "logit": OpBinding(lambda x, eps=0: paddle.logit(x, eps or None), lambda x, eps=0: paddle.logit_(x, eps or None)),
    "round": OpBinding(
        paddle.round,
        paddle.Tensor.round_,
        lacks=() if "decimals" in inspect.signature(paddle.round).parameters else ("decimals",),
        variants=dict.fromkeys(dtypes.FLOATS if _ROUNDS_HALVES_AWAY else (), "round-half-away"),
    ),
    # Documented: the result is float64 for float64, and else float32.
    "ldexp": OpBinding(paddle.ldexp, output_dtypes={("out", name): "float32" for name in dtypes.HALVES}),
    "clip": OpBinding(paddle.clip, paddle.Tensor.clip_),
}
