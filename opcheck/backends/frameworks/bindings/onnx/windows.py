"""Convolutions and pooling. A node's `auto_pad` and `output_shape` are read back as explicit paddings."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Described, Ints, Node, ints

_INDEXINGS = ("tensor", "tensor_column_major")  # by `storage_order`


def _pads(paddings: Ints, ends: Ints) -> Ints:
    return paddings + (ends or paddings)


def _split(totals: Sequence[int], is_upper: bool) -> tuple[list[int], list[int]]:
    """The odd element goes to the far end, or else to the near one."""
    smaller, larger = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return (smaller, larger) if is_upper else (larger, smaller)


def _reach(seen: Arguments, kernel: Sequence[int]) -> list[int]:
    return [dilation * (size - 1) + 1 for size, dilation in zip(kernel, seen["dilations"], strict=True)]


def _window(seen: Arguments, kernel: Sequence[int]) -> Arguments:
    mode = seen.get("auto_pad", "NOTSET")
    near, far = list(seen["pads"][: len(kernel)]), list(seen["pads"][len(kernel) :])
    if mode.startswith("SAME"):
        axes = zip(seen["X"].shape[2:], seen["strides"], _reach(seen, kernel), strict=True)
        totals = [max((length - 1) // stride * stride + reach - length, 0) for length, stride, reach in axes]
        near, far = _split(totals, mode == "SAME_UPPER")
    ends = None if near == far else far
    return {"strides": seen["strides"], "dilations": seen["dilations"], "paddings": near, "end_paddings": ends}


def convolve(
    node: Node, x: Any, filter: Any, bias: Any, strides: Ints, paddings: Ints, dilations: Ints, groups: int, ends: Ints
) -> Any:
    return node("Conv", x, filter, bias, strides=strides, pads=_pads(paddings, ends), dilations=dilations, group=groups)


def convolve_inverse(name: str, seen: Arguments) -> Arguments:
    tensors = {"input": seen["X"], "filter": seen["W"], "bias": seen.get("B")}
    return tensors | _window(seen, seen["W"].shape[2:]) | {"groups": seen["group"]}


def convolve_transposed(
    node: Node,
    x: Any,
    filter: Any,
    bias: Any,
    strides: Ints,
    paddings: Ints,
    more: Ints,
    groups: int,
    dilations: Ints,
    ends: Ints,
) -> Any:
    window = {"strides": strides, "pads": _pads(paddings, ends), "dilations": dilations}
    return node("ConvTranspose", x, filter, bias, **window, output_padding=more, group=groups)


def convolve_transposed_inverse(name: str, seen: Arguments) -> Arguments:
    """An output that is asked to be longer than the windows reach has the rest as output padding."""
    lengths, kernel, strides = seen["X"].shape[2:], seen["W"].shape[2:], seen["strides"]
    window, more = _window(seen, kernel), np.array(seen.get("output_padding", [0] * len(kernel)))
    same = np.multiply(lengths, strides) if seen["auto_pad"].startswith("SAME") else None
    if (wanted := seen.get("output_shape", same)) is not None:
        totals = np.subtract(lengths, 1) * strides + _reach(seen, kernel) + more - wanted[-len(kernel) :]
        near, far = _split(np.maximum(totals, 0).tolist(), seen["auto_pad"] == "SAME_UPPER")
        window |= {"paddings": near, "end_paddings": None if near == far else far}
        more = more + np.maximum(-totals, 0)
    tensors = {"x": seen["X"], "filter": seen["W"], "bias": seen.get("B")}
    return tensors | window | {"output_padding": more, "groups": seen["group"]}


def deformable_conv(
    node: Node,
    x: Any,
    offset: Any,
    filter: Any,
    mask: Any,
    bias: Any,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
    deformable_groups: int,
    groups: int,
    ends: Ints,
) -> Any:
    window = {"strides": strides, "pads": _pads(paddings, ends), "dilations": dilations}
    return node("DeformConv", x, filter, offset, bias, mask, **window, offset_group=deformable_groups, group=groups)


def deformable_conv_inverse(name: str, seen: Arguments) -> Arguments:
    tensors = {"x": seen["X"], "offset": seen["offset"], "filter": seen["W"]}
    optional = {"mask": seen.get("mask"), "bias": seen.get("B")}
    groups = {"deformable_groups": seen["offset_group"], "groups": seen["group"]}
    return tensors | optional | _window(seen, seen["W"].shape[2:]) | groups


def _pooling(kernel: Ints, strides: Ints, paddings: Ints, ceil_mode: bool, dilations: Ints, ends: Ints) -> Arguments:
    """Older opsets have no dilations, so they are left out where they can be."""
    window = {"kernel_shape": kernel, "strides": strides, "pads": _pads(paddings, ends), "ceil_mode": int(ceil_mode)}
    return window | ({} if dilations == (1,) * len(kernel) else {"dilations": dilations})


def _pooled(seen: Arguments) -> Arguments:
    kernel = seen["kernel_shape"]
    window = _window(seen, kernel)
    # Only a call with end paddings may be padded by more than half of its window.
    if any(padding > size // 2 for padding, size in zip(window["paddings"], kernel, strict=True)):
        window["end_paddings"] = window["end_paddings"] or window["paddings"]
    ceil_mode = bool(seen.get("ceil_mode")) and not seen["auto_pad"].startswith("SAME")
    return window | {"x": seen["X"], "kernel_size": kernel, "ceil_mode": ceil_mode, "starts_inside": ceil_mode}


def max_pool(
    node: Node,
    x: Any,
    kernel: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    dilations: Ints,
    ends: Ints,
    inside: bool,
) -> Any:
    window = _pooling(kernel, strides, paddings, ceil_mode, dilations, ends)
    return node("MaxPool", x, **window)


def max_pool_inverse(name: str, seen: Arguments) -> Arguments | None:
    return _pooled(seen) if seen["outputs"] == 1 else None


def _plane_starts(shape: Any, lengths: Any) -> Any:
    return math.prod(lengths) * np.arange(shape[0] * shape[1]).reshape(*shape[:2], *[1] * len(lengths))


def max_pool_with_index(
    node: Node,
    x: Any,
    kernel: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    dilations: Ints,
    ends: Ints,
    inside: bool,
    indexing: str,
) -> Any:
    window = _pooling(kernel, strides, paddings, ceil_mode, dilations, ends)
    order = 0 if indexing == "plane" else _INDEXINGS.index(indexing)
    out, indices = node("MaxPool", x, outputs=2, **window, storage_order=order)
    if indexing != "plane" or isinstance(x, Described):
        return out, indices
    return out, indices - _plane_starts(x.shape, x.shape[2:])


def max_pool_with_index_inverse(name: str, seen: Arguments) -> Arguments | None:
    return _pooled(seen) | {"indexing": _INDEXINGS[seen["storage_order"]]} if seen["outputs"] == 2 else None


def avg_pool(
    node: Node,
    x: Any,
    kernel: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    exclusive: bool,
    dilations: Ints,
    ends: Ints,
    inside: bool,
) -> Any:
    window = _pooling(kernel, strides, paddings, ceil_mode, dilations, ends)
    return node("AveragePool", x, **window, count_include_pad=int(not exclusive))


def avg_pool_inverse(name: str, seen: Arguments) -> Arguments:
    return _pooled(seen) | {"exclusive": not seen["count_include_pad"]}


def lp_pool(
    node: Node,
    x: Any,
    kernel: Ints,
    strides: Ints,
    paddings: Ints,
    ceil_mode: bool,
    norm_type: float,
    dilations: Ints,
    ends: Ints,
    inside: bool,
) -> Any:
    if norm_type % 1:
        raise NotImplementedError("the node's order is a whole number")
    return node("LpPool", x, **_pooling(kernel, strides, paddings, ceil_mode, dilations, ends), p=int(norm_type))


def lp_pool_inverse(name: str, seen: Arguments) -> Arguments:
    return _pooled(seen) | {"norm_type": seen["p"]}


def global_lp_pool(node: Node, x: Any, norm_type: float) -> Any:
    return node("GlobalLpPool", x, p=int(norm_type))


def global_lp_pool_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["X"], "norm_type": seen["p"]}


def _unpooling_windows(lengths: Any, output_size: Ints) -> tuple[list[int], list[int]]:
    """Kernel sizes and strides from which this output follows."""
    if not all(isinstance(n, int) and 0 < n <= size for n, size in zip(lengths, output_size, strict=True)):
        raise NotImplementedError("no window of the node is known to give this output")
    strides = [size // length for length, size in zip(lengths, output_size, strict=True)]
    return [size - (n - 1) * stride for n, size, stride in zip(lengths, output_size, strides, strict=True)], strides


def max_unpool(node: Node, x: Any, indices: Any, output_size: Ints, indexing: str) -> Any:
    kernel, strides = _unpooling_windows(x.shape[2:], output_size)
    if indexing == "plane" and not isinstance(indices, Described):
        indices = ints(indices + _plane_starts(indices.shape, output_size))
    return node("MaxUnpool", x, indices, kernel_shape=kernel, strides=strides)


def max_unpool_inverse(name: str, seen: Arguments) -> Arguments | None:
    """With another `output_shape`, the standard's text and its example differ in what the indices count."""
    axes = len(kernel := seen["kernel_shape"])
    cropped = np.add(seen["pads"][:axes], seen["pads"][axes:])
    sizes = np.subtract(seen["X"].shape[2:], 1) * seen["strides"] + kernel - cropped
    if "output_shape" in seen and not np.array_equal(seen["output_shape"][2:], sizes):
        return None
    return {"x": seen["X"], "indices": seen["I"], "output_size": sizes, "indexing": "tensor"}
