"""Pooling. Real calls leave the strides empty, or give one number for all axes, so they are read by functions."""

from typing import Any

Ints = tuple[int, ...]
Arguments = dict[str, Any]


def _overload(torch: Any, name: str, axes: int) -> Any:
    if axes not in (1, 2, 3):
        raise NotImplementedError("torch pools over one, two or three axes")
    return getattr(torch.ops.aten, name.format(axes)).default


def _window(name: str, seen: Arguments) -> Arguments:
    axes = int(name.partition("pool")[2][0])

    def listed(value: Any) -> list[int]:
        members = [value] if isinstance(value, int) else list(value)
        return members * axes if len(members) == 1 else members

    return {
        "x": seen["self"],
        "kernel_size": listed(seen["kernel_size"]),
        "strides": listed(seen["stride"] or seen["kernel_size"]),
        "paddings": listed(seen["padding"]),
        "dilations": listed(seen.get("dilation", 1)),
        "ceil_mode": seen["ceil_mode"],
        "starts_inside": seen["ceil_mode"],
    }


def max_pool(
    torch: Any, x: Any, kernel: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, dilations: Ints, inside: bool
) -> Any:
    return _overload(torch, "max_pool{}d", len(kernel))(x, kernel, strides, paddings, dilations, ceil_mode)


def max_pool_with_index(
    torch: Any, x: Any, kernel: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, dilations: Ints, inside: bool
) -> Any:
    pool = _overload(torch, "max_pool{}d_with_indices", len(kernel))
    return pool(x, kernel, strides, paddings, dilations, ceil_mode)


def max_pool_inverse(name: str, seen: Arguments) -> Arguments:
    return _window(name, seen)


def max_pool_with_index_inverse(name: str, seen: Arguments) -> Arguments:
    return _window(name, seen)


def avg_pool(
    torch: Any,
    x: Any,
    kernel: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    exclusive: bool,
    divisor: int,
    inside: bool,
) -> Any:
    more = [divisor] if divisor else []
    return _overload(torch, "avg_pool{}d", len(kernel))(x, kernel, strides, paddings, ceil_mode, not exclusive, *more)


def avg_pool_inverse(name: str, seen: Arguments) -> Arguments:
    counting = {"exclusive": not seen["count_include_pad"], "divisor_override": seen.get("divisor_override")}
    return _window(name, seen) | counting


def lp_pool(torch: Any, x: Any, kernel: Ints, strides: Ints, norm_type: float) -> Any:
    window = (kernel[0], strides[0]) if len(kernel) == 1 else (kernel, strides)
    return getattr(torch.nn.functional, f"lp_pool{len(kernel)}d")(x, norm_type, *window)


def max_unpool(torch: Any, x: Any, indices: Any, output_size: Ints) -> Any:
    """The 3-D form takes strides and paddings, which it does not use."""
    if len(output_size) == 1:
        return max_unpool(torch, x.unsqueeze(-1), indices.unsqueeze(-1), (*output_size, 1)).squeeze(-1)
    unused = ([1] * 3, [0] * 3) if len(output_size) == 3 else ()
    return _overload(torch, "max_unpool{}d", len(output_size))(x, indices, output_size, *unused)


def max_unpool_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["self"], "indices": seen["indices"], "output_size": seen["output_size"]}


def _planes(x: Any) -> Ints:
    if x.ndim < 3:
        raise NotImplementedError("an empty list of axes would stand for all of them")
    return tuple(range(2, x.ndim))


def global_avg_pool(torch: Any, x: Any) -> Any:
    return x.mean(_planes(x), keepdim=True)


def global_max_pool(torch: Any, x: Any) -> Any:
    return x.amax(_planes(x), keepdim=True)


def global_lp_pool(torch: Any, x: Any, norm_type: float) -> Any:
    return torch.linalg.vector_norm(x, norm_type, _planes(x), keepdim=True)
