"""Losses."""

import inspect
from typing import Any


def smooth_l1_loss(paddle: Any, input: Any, label: Any, reduction: str, beta: float) -> Any:
    if "is_huber" not in inspect.signature(paddle.nn.functional.smooth_l1_loss).parameters:
        raise NotImplementedError("in this release smooth_l1_loss is the Huber loss")
    return paddle.nn.functional.smooth_l1_loss(input, label, reduction, beta, is_huber=False)
