"""Ops that move, index, order and scan in ONNX Runtime. Most take their lists as int64 tensors."""

from functools import partial
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.backends.frameworks.framework import Function, OpBinding
from opcheck.backends.frameworks.onnx_inference import Described


def _ints(values: Any) -> Any:
    return np.array(values, np.int64)


def _wide(index: Any, *more: int) -> Any:
    """Indices as int64, with more axes at the end."""
    shape = (*index.shape, *more)
    return Described(np.dtype(np.int64), shape) if isinstance(index, Described) else _ints(index).reshape(shape)


def _known(shape: Any) -> Any:
    if not all(isinstance(length, int) and length >= 0 for length in shape):
        raise NotImplementedError("the node takes this shape as a constant")
    return _ints(shape)


def _transpose(node: Function, x: Any, perm: list[int]) -> Any:
    """It takes no negative axis, and no empty list."""
    axes = [axis + len(x.shape) * (axis < 0) for axis in perm]
    return node("Transpose", x, **({"perm": axes} if axes else {}))


def _split(node: Function, x: Any, sections: list[int], axis: int = 0) -> Any:
    """The name keeps apart the sessions for different numbers of pieces."""
    pieces = node("Split", x, _ints(sections), outputs=len(sections), axis=axis)
    return [pieces] if len(sections) == 1 else pieces


def _tile(node: Function, x: Any, repeat_times: list[int]) -> Any:
    if len(repeat_times) > len(x.shape):
        raise NotImplementedError("Tile adds no axes")
    return node("Tile", x, _ints([1] * (len(x.shape) - len(repeat_times)) + repeat_times))


def _pad(node: Function, x: Any, paddings: list[int], pad_value: complex = 0) -> Any:
    return node("Pad", x, _ints(paddings[::2] + paddings[1::2]), np.array(pad_value, x.dtype))


def _index_add(node: Function, x: Any, index: Any, add_value: Any) -> Any:
    try:
        return node("ScatterND", x, _wide(index, 1), add_value, reduction="add")
    except Exception as error:
        # This node declines a dtype only when it runs.
        if "data type is not supported" in str(error):
            raise NotImplementedError(str(error)) from None
        raise


def _fold(
    node: Function,
    x: Any,
    output_sizes: list[int],
    kernel_sizes: list[int],
    strides: Any = (1, 1),
    paddings: Any = (0, 0),
    dilations: Any = (1, 1),
) -> Any:
    sizes = _ints(output_sizes), _ints(kernel_sizes)
    return node("Col2Im", x, *sizes, strides=strides, pads=[*paddings] * 2, dilations=dilations)


def bindings(node: Function) -> dict[str, OpBinding]:
    def triangle(upper: int) -> OpBinding:
        return OpBinding(lambda x, diagonal=0: node("Trilu", x, _ints(diagonal), upper=upper))

    def extreme(op_type: str) -> OpBinding:
        return OpBinding(
            lambda x, axis=-1, keepdim=False: node(op_type, x, axis=axis, keepdims=int(keepdim)), lacks=("flatten",)
        )

    return {
        "reshape": OpBinding(lambda x, shape: node("Reshape", x, _ints(shape))),
        "squeeze": OpBinding(lambda x, axis=(): node("Squeeze", x, *([_ints(axis)] if axis else []))),
        "unsqueeze": OpBinding(lambda x, axis: node("Unsqueeze", x, _ints(axis))),
        "transpose": OpBinding(partial(_transpose, node)),
        "concat": OpBinding(lambda x, axis=0: node("Concat", *x, axis=axis)),
        "split": OpBinding(partial(_split, node)),
        "tile": OpBinding(partial(_tile, node)),
        "expand_as": OpBinding(lambda x, y: node("Expand", x, _known(y.shape))),
        "pad": OpBinding(partial(_pad, node)),
        "slice": OpBinding(lambda x, axes, starts, ends: node("Slice", x, _ints(starts), _ints(ends), _ints(axes))),
        "tril": triangle(upper=0),
        "triu": triangle(upper=1),
        "gather_nd": OpBinding(lambda x, index: node("GatherND", x, _wide(index))),
        "take_along_axis": OpBinding(partial(node, "GatherElements")),
        "embedding": OpBinding(lambda x, weight: node("Gather", weight, x), lacks=("padding_idx",)),
        "scatter": OpBinding(
            lambda x, index, updates: node("ScatterND", x, _wide(index, 1), updates), lacks=("overwrite",)
        ),
        "index_add": OpBinding(partial(_index_add, node), lacks=("axis",)),
        "fold": OpBinding(partial(_fold, node)),
        "argmax": extreme("ArgMax"),
        "argmin": extreme("ArgMin"),
        "cumsum": OpBinding(
            lambda x, axis=-1, **flags: node("CumSum", x, _ints(axis), **{n: int(v) for n, v in flags.items()}),
            lacks=("flatten",),
            output_dtypes={("out", name): name for name in dtypes.INTEGERS},
        ),
    }
