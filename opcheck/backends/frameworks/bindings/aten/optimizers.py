"""Optimisers' steps."""

from importlib import import_module
from typing import Any

Arguments = dict[str, Any]


def adamw_(torch: Any, param: Any, grad: Any, moment1: Any, moment2: Any, moment2_max: Any, *settings: Any) -> None:
    """The optimiser's loop over single tensors, which counts the step itself."""
    *numbers, step = settings
    named = dict(zip(("lr", "beta1", "beta2", "eps", "weight_decay"), numbers, strict=True))
    largest, steps = [] if moment2_max is None else [moment2_max], [torch.tensor(step - 1.0)]
    lists = [param], [grad], [moment1], [moment2], largest, steps
    import_module("torch.optim.adamw").adamw(*lists, foreach=False, amsgrad=bool(largest), maximize=False, **named)


def fused_adamw_(
    torch: Any,
    param: Any,
    grad: Any,
    moment1: Any,
    moment2: Any,
    moment2_max: Any,
    step: Any,
    grad_scale: Any,
    found_inf: Any,
    decoupled: bool,
    **named: Any,
) -> None:
    """torch keeps step numbers and found_inf in float32."""
    kernel = torch.ops.aten._fused_adamw_ if decoupled else torch.ops.aten._fused_adam_
    lists = param, grad, moment1, moment2, moment2_max or [], [one.float() for one in step]
    kernel.default(*lists, amsgrad=bool(moment2_max), **_scaling(grad_scale, found_inf), **named)


def _scaling(grad_scale: Any, found_inf: Any) -> Arguments:
    return {"grad_scale": grad_scale, "found_inf": None if found_inf is None else found_inf.float()}


def _as_int64(tensor: Any) -> Any:
    return tensor.long() if hasattr(tensor, "long") else tensor.astype("int64")


def _common_arguments(seen: Arguments) -> Arguments:
    def number(name: str) -> Any:
        tensor = seen.get(name)
        return tensor.reshape(()) if tensor is not None and tensor.ndim else tensor

    found_inf = number("found_inf")
    return {
        "param": seen["self"],
        "grad": seen["grads"],
        "grad_scale": number("grad_scale"),
        "found_inf": None if found_inf is None else found_inf == 1,
        "learning_rate": float(seen["lr"]),
        "weight_decay": seen["weight_decay"],
        "maximize": seen["maximize"],
    }


def fused_adamw_inverse(name: str, seen: Arguments) -> Arguments | None:
    if any(float(one) % 1 for one in seen["state_steps"]):
        return None
    return _common_arguments(seen) | {
        "moment1": seen["exp_avgs"],
        "moment2": seen["exp_avg_sqs"],
        "moment2_max": seen["max_exp_avg_sqs"] if seen["amsgrad"] else None,
        "step": [_as_int64(one) for one in seen["state_steps"]],
        "beta1": seen["beta1"],
        "beta2": seen["beta2"],
        "epsilon": seen["eps"],
        "decoupled": "adamw" in name,
    }


def momentum_(torch: Any, param: Any, grad: Any, velocity: Any, lr: float, mu: float, *settings: Any) -> None:
    """The optimiser's loop over single tensors."""
    named = dict(zip(("nesterov", "weight_decay"), settings, strict=True))
    plain = {"foreach": False, "dampening": 0.0, "maximize": False}
    import_module("torch.optim.sgd").sgd([param], [grad], [velocity], lr=lr, momentum=mu, **named, **plain)


def fused_sgd_(
    torch: Any, param: Any, grad: Any, velocity: Any, grad_scale: Any, found_inf: Any, mu: float, **named: Any
) -> None:
    """torch wants a momentum of 0 where there is no velocity."""
    named |= _scaling(grad_scale, found_inf)
    torch.ops.aten._fused_sgd_.default(param, grad, velocity or [], momentum=mu if velocity else 0.0, **named)


def fused_sgd_inverse(name: str, seen: Arguments) -> Arguments:
    return _common_arguments(seen) | {
        "velocity": seen.get("momentum_buffer_list") if seen["momentum"] else None,
        "mu": seen["momentum"],
        "use_nesterov": seen["nesterov"],
        "dampening": seen["dampening"],
        "is_first_step": seen["is_first_step"],
    }
