"""Slices, scatters and tensors of indices."""

from typing import Any

Ints = tuple[int, ...]
Arguments = dict[str, Any]

_REDUCTIONS = {"add": "sum", "mul": "prod"}
_END = 2**63 - 1


def copy(torch: Any, x: Any, src: Any) -> Any:
    """Only the in-place form has a backward pass."""
    return x.clone().copy_(src) if x.requires_grad or src.requires_grad else torch.ops.aten.copy(x, src)


def copy_(torch: Any, x: Any, src: Any) -> Any:
    return x.copy_(src)


def copy_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["self"], "src": seen["src"]}


def as_strided(torch: Any, x: Any, dims: Ints, stride: Ints, offset: int) -> Any:
    """torch counts in the storage, which has the elements in row-major order only if x is contiguous."""
    x = x.contiguous()
    return torch.as_strided(x, dims, stride, x.storage_offset() + offset if offset >= 0 else offset)


def as_strided_inverse(name: str, seen: Arguments) -> Arguments | None:
    x, start = seen["self"], seen["storage_offset"]
    if not x.is_contiguous():
        return None
    offset = 0 if start is None else start - x.storage_offset()
    return {"input": x, "dims": seen["size"], "stride": seen["stride"], "offset": offset}


def _window(seen: Arguments) -> Arguments:
    start, end = seen["start"] or 0, _END if seen["end"] is None else seen["end"]
    return {"x": seen["self"], "axes": [seen["dim"]], "starts": [start], "ends": [end], "strides": [seen["step"]]}


def strided_slice(torch: Any, x: Any, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Any:
    for step in zip(axes, starts, ends, strides, strict=True):
        x = torch.ops.aten.slice(x, *step)
    return x


def strided_slice_inverse(name: str, seen: Arguments) -> Arguments:
    return _window(seen)


def slice_scatter(torch: Any, x: Any, value: Any, axes: Ints, starts: Ints, ends: Ints, strides: Ints) -> Any:
    """The op takes one axis, so the slice along the first has the others replaced."""
    first, *others = zip(axes, starts, ends, strides, strict=True)
    if others:
        value = slice_scatter(torch, torch.ops.aten.slice(x, *first), value, *zip(*others, strict=True))
    return torch.slice_scatter(x, value, *first)


def slice_scatter_inverse(name: str, seen: Arguments) -> Arguments:
    return _window(seen) | {"value": seen["src"]}


def _by_axis(indices: list[Any], axes: Ints) -> list[Any]:
    """With None for each axis that is skipped."""
    named = dict(zip(axes or range(len(indices)), indices, strict=True))
    return [named.get(axis) for axis in range(max(named) + 1)]


def index(torch: Any, x: Any, indices: list[Any], axes: Ints) -> Any:
    return torch.ops.aten.index(x, _by_axis(indices, axes))


def index_inverse(name: str, seen: Arguments) -> Arguments | None:
    named = {axis: one for axis, one in enumerate(seen["indices"]) if one is not None}
    if not all(str(one.dtype).endswith(("int32", "int64")) for one in named.values()):
        return None  # a mask
    axes = [] if max(named) == len(named) - 1 else list(named)
    return {"x": seen["self"], "indices": list(named.values()), "axes": axes}


def index_put(torch: Any, x: Any, indices: list[Any], value: Any, accumulate: bool, axes: Ints) -> Any:
    return torch.ops.aten.index_put(x, _by_axis(indices, axes), value, accumulate)


def index_put_(torch: Any, x: Any, indices: list[Any], value: Any, accumulate: bool, axes: Ints) -> Any:
    return torch.ops.aten.index_put_(x, _by_axis(indices, axes), value, accumulate)


def index_put_inverse(name: str, seen: Arguments) -> Arguments | None:
    found = index_inverse(name, seen)
    return found and found | {"value": seen["values"], "accumulate": seen["accumulate"]}


def put_along_axis(
    torch: Any, arr: Any, indices: Any, values: Any, axis: int, reduce: str, include_self: bool, suffix: str = ""
) -> Any:
    if values.requires_grad:  # torch documents a backward pass only for values of the shape of the indices
        values = values[tuple(map(slice, indices.shape))]
    arguments = axis, indices.long(), values
    if reduce == "assign" or (reduce == "add" and include_self):
        return getattr(arr, ("scatter" if reduce == "assign" else "scatter_add") + suffix)(*arguments)
    return getattr(arr, "scatter_reduce" + suffix)(
        *arguments, _REDUCTIONS.get(reduce, reduce), include_self=include_self
    )


def put_along_axis_(torch: Any, *arguments: Any) -> Any:
    return put_along_axis(torch, *arguments, suffix="_")  # type: ignore[misc]


def put_along_axis_inverse(name: str, seen: Arguments) -> Arguments:
    reduce = seen.get("reduce", "add" if name.startswith("scatter_add") else "assign")
    reduce = {"sum": "add", "prod": "mul", "multiply": "mul"}.get(reduce, reduce)
    tensors = {"arr": seen["self"], "indices": seen["index"], "values": seen["src"]}
    return tensors | {"axis": seen["dim"], "reduce": reduce, "include_self": seen.get("include_self", True)}


def index_fill(torch: Any, x: Any, index: Any, axis: int, value: complex, negative_indices: bool) -> Any:
    return x.index_fill(axis, index.long(), x.new_full((), value))


def index_fill_(torch: Any, x: Any, index: Any, axis: int, value: complex, negative_indices: bool) -> Any:
    return x.index_fill_(axis, index.long(), x.new_full((), value))


def index_fill_inverse(name: str, seen: Arguments) -> Arguments:
    tensors = {"x": seen["self"], "index": seen["index"]}
    return tensors | {"axis": seen["dim"], "value": seen["value"], "negative_indices": True}


def masked_fill(torch: Any, x: Any, mask: Any, value: complex) -> Any:
    return x.masked_fill(mask, x.new_full((), value))


def masked_fill_(torch: Any, x: Any, mask: Any, value: complex) -> Any:
    return x.masked_fill_(mask, x.new_full((), value))


def masked_fill_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["self"], "mask": seen["mask"], "value": seen["value"]}
