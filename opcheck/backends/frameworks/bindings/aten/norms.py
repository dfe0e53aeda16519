"""Normalisations."""

from typing import Any

Arguments = dict[str, Any]


def _normalized_shape(x: Any, begin_norm_axis: int) -> Any:
    return x.shape[range(x.ndim)[begin_norm_axis] :]


def layer_norm_of_axes(torch: Any, x: Any, weight: Any, bias: Any, epsilon: float, begin_norm_axis: int) -> Any:
    return torch.layer_norm(x, _normalized_shape(x, begin_norm_axis), weight, bias, epsilon)


def layer_norm_of_axes_inverse(name: str, seen: Arguments) -> Arguments | None:
    x, shape = seen["input"], tuple(seen["normalized_shape"])
    if tuple(x.shape[-len(shape) :]) != shape:
        return None
    parameters = {key: seen.get(key) for key in ("weight", "bias")}
    return {"x": x, **parameters, "epsilon": seen["eps"], "begin_norm_axis": -len(shape)}


def rms_norm_of_axes(torch: Any, x: Any, weight: Any, epsilon: float, begin_norm_axis: int) -> Any:
    return torch.rms_norm(x, _normalized_shape(x, begin_norm_axis), weight, epsilon)


rms_norm_of_axes_inverse = layer_norm_of_axes_inverse


def _with_saved_statistics(results: Any) -> tuple[Any, ...]:
    """For 16-bit parameters torch rounds what it saves to their dtype, and the spec's statistics are wider."""
    out, mean, _, *state = results
    return (out, None, None, *state) if mean.element_size() == 2 else results


def batch_norm_without_state(
    torch: Any, x: Any, weight: Any, bias: Any, momentum: float, epsilon: float, unbiased: bool
) -> Any:
    kernel = torch.ops.aten._native_batch_norm_legit.no_stats
    return _with_saved_statistics(kernel(x, weight, bias, True, 1 - momentum, epsilon))


def batch_norm_with_new_state(
    torch: Any, x: Any, weight: Any, bias: Any, mean: Any, variance: Any, momentum: float, epsilon: float
) -> Any:
    kernel, state = torch.ops.aten._native_batch_norm_legit_functional, (mean.detach(), variance.detach())
    return _with_saved_statistics(kernel(x, weight, bias, *state, True, 1 - momentum, epsilon))


def batch_norm_training_(
    torch: Any, x: Any, weight: Any, bias: Any, mean: Any, variance: Any, momentum: float, epsilon: float
) -> Any:
    state = (None if one is None else one.detach() for one in (mean, variance))
    return _with_saved_statistics(torch.native_batch_norm(x, weight, bias, *state, True, 1 - momentum, epsilon))


def batch_norm_training_inverse(name: str, seen: Arguments) -> Arguments | None:
    """torch's momentum is the share of the batch."""
    tensors = {key: seen.get(key) for key in ("weight", "bias", "running_mean", "running_var")}
    attrs = {"momentum": 1 - seen["momentum"], "epsilon": seen["eps"], "unbiased": "running_var" in seen}
    return {"x": seen["input"], **tensors, **attrs} if seen["training"] else None


batch_norm_without_state_inverse = batch_norm_with_new_state_inverse = batch_norm_training_inverse


def local_response_norm(torch: Any, x: Any, size: int, alpha: float, beta: float, k: float) -> Any:
    return torch.nn.functional.local_response_norm(x, size, alpha, beta, k)


def normalize(torch: Any, x: Any, porder: float, axis: int, epsilon: float) -> Any:
    return torch.nn.functional.normalize(x, porder, axis, epsilon)
