"""Slices, scatters and tensors of indices."""

from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Ints, Node, int64, ints

_REDUCTIONS = {"assign": "none", "amax": "max", "amin": "min"}


def strided_slice(node: Node, x: Any, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Any:
    for axis, start, stride in zip(axes, starts, strides, strict=True):
        if stride < 0 and not (isinstance(n := x.shape[axis], int) and start >= -n):
            raise NotImplementedError("going backwards, Slice moves a start before the first element onto it")
    return node("Slice", x, ints(starts), ints(ends), ints(axes), ints(strides))


def strided_slice_inverse(name: str, seen: Arguments) -> Arguments:
    x, strides = seen["data"], seen["steps"]
    axes = seen.get("axes", list(range(len(strides))))
    starts = [
        max(int(start), -x.shape[axis]) if stride < 0 else int(start)
        for axis, start, stride in zip(axes, seen["starts"], strides, strict=True)
    ]
    return {"x": x, "axes": axes, "starts": starts, "ends": seen["ends"], "strides": strides}


def expand(node: Node, x: Any, shape: Ints) -> Any:
    """A length of 1 keeps the one that x has."""
    added = len(shape) - len(x.shape)
    return node("Expand", x, ints([1 if n == -1 and axis >= added else n for axis, n in enumerate(shape)]))


def expand_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["input"], "shape": np.broadcast_shapes(seen["input"].shape, tuple(seen["shape"]))}


def index(node: Node, x: Any, indices: list[Any], axes: Ints) -> Any:
    return node("Gather", x, indices[0], axis=axes[0] if axes else 0)


def index_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["data"], "indices": [seen["indices"]], "axes": [range(seen["data"].ndim)[seen["axis"]]]}


def take_along_axis(node: Node, arr: Any, indices: Any, axis: int, broadcast: bool, negative: bool) -> Any:
    return node("GatherElements", arr, indices, axis=axis)


def take_along_axis_inverse(name: str, seen: Arguments) -> Arguments:
    tensors = {"arr": seen["data"], "indices": seen["indices"]}
    return tensors | {"axis": seen["axis"], "broadcast": False, "negative_indices": True}


def masked_fill(node: Node, x: Any, mask: Any, value: complex) -> Any:
    return node("Where", mask, np.array(value, x.dtype), x)


def _reduction(reduce: str) -> str:
    if reduce == "mean":
        raise NotImplementedError("the mean came with opset 29")
    return _REDUCTIONS.get(reduce, reduce)


def _scattering(seen: Arguments) -> Arguments:
    reduce = next((ours for ours, theirs in _REDUCTIONS.items() if theirs == seen["reduction"]), seen["reduction"])
    return {"reduce": reduce, "negative_indices": True}


def put_along_axis(node: Node, arr: Any, indices: Any, values: Any, axis: int, reduce: str, negative: bool) -> Any:
    return node("ScatterElements", arr, indices, values, axis=axis, reduction=_reduction(reduce))


def put_along_axis_inverse(name: str, seen: Arguments) -> Arguments:
    tensors = {"arr": seen["data"], "indices": seen["indices"], "values": seen["updates"]}
    return tensors | {"axis": seen["axis"]} | _scattering(seen)


def scatter_nd(node: Node, x: Any, index: Any, updates: Any, reduce: str, negative: bool) -> Any:
    return node("ScatterND", x, int64(index), updates, reduction=_reduction(reduce))


def scatter_nd_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["data"], "index": seen["indices"], "updates": seen["updates"]} | _scattering(seen)


def pixel_unshuffle(node: Node, x: Any, downscale_factor: int) -> Any:
    """The node has had a mode only since opset 28."""
    return node("SpaceToDepth", x, blocksize=downscale_factor)


def pixel_unshuffle_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["input"], "downscale_factor": seen["blocksize"], "mode": seen.get("mode", "DCR")}
