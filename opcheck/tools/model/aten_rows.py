"""Cuts a large ATen call down to a call on a sample of its rows, whose results are those rows of the real ones."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch

from opcheck.cases import layouts
from opcheck.cases.case import Case
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name
from opcheck.tools.model.aten_calls import argument_of, op_name, overload_of

_RESULT, _ARGUMENT = 2**19, 2**22  # elements; a call is cut down to these sizes if it is over twice as large
_ENDS = 8  # rows at each end that every sample has, since a kernel's tiles are ragged there
_ELEMENTWISE = ("_to_copy", "clone", "copy", "fill", "zero", "masked_fill", "zeros_like", "ones_like", "full_like")
_ALONG_DIM = ("_softmax", "_log_softmax", "_safe_softmax", "_softmax_backward_data", "_log_softmax_backward_data")
# For each axis of the result along which it is independent, counted from the end: the same axis in the arguments.
_AXES: dict[str, dict[int, dict[str, int]]] = {
    "mm": {-2: {"self": -2}, -1: {"mat2": -1}},
    "addmm": {-2: {"self": -2, "mat1": -2}, -1: {"self": -1, "mat2": -1}},
    "bmm": {-3: {"self": -3, "mat2": -3}, -2: {"self": -2}, -1: {"mat2": -1}},
    "baddbmm": {
        -3: {"self": -3, "batch1": -3, "batch2": -3},
        -2: {"self": -2, "batch1": -2},
        -1: {"self": -1, "batch2": -1},
    },
    "embedding": {-1: {"weight": -1}},
    "embedding_dense_backward": {-1: {"grad_output": -1}},
}


class Call(NamedTuple):
    case: Case
    results: dict[str, Array]
    strides: dict[str, tuple[int, ...]]  # as they were in the model


def is_elementwise(call: str) -> bool:
    name = op_name(call).removeprefix("_foreach_").removesuffix("_")
    plain = overload_of(f"aten.{name}.default") or overload_of(f"aten.{name}.Tensor")
    is_of_lists = call.startswith("aten._foreach_") and name not in ("max", "norm")
    return name in _ELEMENTWISE or torch.Tag.pointwise in (plain if is_of_lists and plain else overload_of(call)).tags


def members(call: Call) -> Iterator[Call]:
    """A `_foreach_` op as one call for each place in its lists. Any other call as it is."""
    case, count = call.case, len(call.results)
    is_divisible = case.op.startswith("aten._foreach_") and all(
        "[" in key or not v.ndim for key, v in case.inputs.items()
    )
    if not is_divisible or count < 2:
        yield call
        return
    for place, (name, result) in enumerate(call.results.items()):
        keys = {key: key.replace(f"[{place}]", "[0]") for key in case.inputs if "[" not in key or f"[{place}]" in key}
        part = replace(
            case,
            inputs={new: case.inputs[key] for key, new in keys.items()},
            layouts={keys[key]: layout for key, layout in case.layouts.items() if key in keys},
            attrs={
                k: v[place : place + 1] if type(v) is tuple and len(v) == count else v for k, v in case.attrs.items()
            },
        )
        yield Call(
            part,
            {f"{argument_of(name)}[0]" if "[" in name else "out": result},
            {new: call.strides[key] for key, new in keys.items()},
        )


def _independent_axes(case: Case, rank: int) -> dict[int, dict[str, int]]:
    name, axes = op_name(case.op), range(-rank, 0)
    if name in _ALONG_DIM or is_elementwise(case.op):
        along = case.attrs["dim"] % rank - rank if name in _ALONG_DIM else None
        return {axis: dict.fromkeys(case.inputs, axis) for axis in axes if axis != along}
    if name == "convolution":
        is_plain = case.attrs["groups"] == 1 and not case.attrs["transposed"]
        return {-rank: {"input": -rank}} | ({1 - rank: {"weight": -rank, "bias": -1}} if is_plain else {})
    return _AXES.get(name, {})


def sampled(call: Call, rng: np.random.Generator) -> Call:
    """The call itself if it is small, or if its op does not treat rows apart."""
    case, (name, result) = call.case, next(iter(call.results.items()))
    if len(call.results) > 1 or not result.ndim or _excess(case.inputs, result) <= 2:
        return call
    inputs, independent = dict(case.inputs), _independent_axes(case, result.ndim)
    for axis in sorted(independent, key=lambda axis: -result.shape[axis]):
        length, excess = result.shape[axis], _excess(inputs, result)
        if excess <= 2 or (count := max(math.ceil(length / excess), 4 * _ENDS)) >= length:
            continue
        ends = [*range(_ENDS), *range(length - _ENDS, length), *_first_nonfinite(result, axis)]
        rows = np.union1d(ends, rng.choice(length, count - 2 * _ENDS, replace=False))
        for key, own in independent[axis].items():
            if key in inputs and inputs[key].ndim >= -own and inputs[key].shape[own] == length:
                inputs[key] = inputs[key].take(rows, own)
        result = result.take(rows, axis)
    if result is call.results[name]:
        return call
    kept = layouts.applying(case.layouts, {key: array.shape for key, array in inputs.items()})
    return Call(replace(case, inputs=inputs, layouts=kept), {name: result}, call.strides)


def _excess(inputs: dict[str, Array], result: Array) -> float:
    return max([result.size / _RESULT, *(array.size / _ARGUMENT for array in inputs.values())])


def _first_nonfinite(result: Array, axis: int) -> list[int]:
    """The rows of the first NaN and the first infinity, so that the verdict covers them."""
    if dtype_name(result) not in dtypes.INEXACT or np.isfinite(result).all():
        return []
    return [int(np.unravel_index(test(result).argmax(), result.shape)[axis]) for test in (np.isnan, np.isinf)]
