"""Optimisers' steps. Paddle's classes keep their state to themselves, so these call the operators as they do."""

import inspect
from typing import Any


def _number(paddle: Any, value: float, param: Any) -> Any:
    """A 16-bit parameter has its learning rate and its powers of beta in float32."""
    return paddle.to_tensor([value], "float64" if param.dtype == paddle.float64 else "float32")


def adamw_(paddle: Any, param: Any, grad: Any, moment1: Any, moment2: Any, moment2_max: Any, *settings: Any) -> None:
    learning_rate, beta1, beta2, epsilon, weight_decay, step = settings
    has_amsgrad = "amsgrad" in inspect.signature(paddle.optimizer.AdamW.__init__).parameters
    if moment2_max is not None and not has_amsgrad:
        raise NotImplementedError("this release has no AMSGrad")
    paddle._C_ops.adamw_(
        *(param, grad, _number(paddle, learning_rate, param), moment1, moment2, *[moment2_max] * has_amsgrad),
        *(_number(paddle, beta**step, param) for beta in (beta1, beta2)),
        *(None, None, beta1, beta2, epsilon, 1.0, weight_decay, True, False, 1000, False, False),
        *[moment2_max is not None] * has_amsgrad,
    )


def momentum_(paddle: Any, param: Any, grad: Any, velocity: Any, *settings: Any) -> None:
    learning_rate, mu, use_nesterov, weight_decay = settings
    tensors = param, grad, velocity, _number(paddle, learning_rate, param), None
    paddle._C_ops.momentum_(*tensors, mu, use_nesterov, "l2_decay" if weight_decay else "", weight_decay, False, 1.0)
