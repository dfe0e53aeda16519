"""Ops that move, index, order and scan in Paddle, where its Python API differs from the spec."""

import inspect
from typing import Any

from opcheck.backends.frameworks.framework import Function, OpBinding
from opcheck.backends.frameworks.paddle_bindings import paddle

functional = paddle.nn.functional


def _pad(x: Any, paddings: list[int], pad_value: complex = 0) -> Any:
    if isinstance(pad_value, complex):
        raise NotImplementedError("pad is documented to take a float")
    return functional.pad(x, paddings, value=pad_value)


def _embedding(x: Any, weight: Any, padding_idx: int = -1) -> Any:
    """To the Python API, -1 is the last row."""
    return functional.embedding(x, weight, None if padding_idx == -1 else padding_idx)


def _along(function: Function, *lacks: str, **differences: Any) -> OpBinding:
    """The Python API flattens where it is given no axis."""

    def call(x: Any, axis: int = -1, flatten: bool = False, **attrs: Any) -> Any:
        return function(x, None if flatten else axis, **attrs)

    return OpBinding(call, lacks=lacks, **differences)


_KEEPS_INTEGERS = {("out", name): name for name in ("int8", "int16", "int32", "uint8")}
_SORTS_STABLY = "stable" in inspect.signature(paddle.argsort).parameters

BINDINGS = {
    "reshape": OpBinding(paddle.reshape),
    "flatten": OpBinding(paddle.flatten),
    "squeeze": OpBinding(lambda x, axis=(): paddle.squeeze(x, axis or None)),
    "roll": OpBinding(lambda x, shifts, axis=(): paddle.roll(x, shifts, axis or None)),
    "split": OpBinding(lambda x, sections, axis=0: paddle.split(x, sections, axis)),
    "pad": OpBinding(_pad),
    "tril": OpBinding(paddle.tril, paddle.tril_),
    "triu": OpBinding(paddle.triu, paddle.triu_),
    "take_along_axis": OpBinding(paddle.take_along_axis),
    "embedding": OpBinding(_embedding),
    "scatter": OpBinding(paddle.scatter, paddle.scatter_),
    "index_add": OpBinding(
        lambda x, index, add_value, axis=0: paddle.index_add(x, index, axis, add_value),
        lambda x, index, add_value, axis=0: paddle.index_add_(x, index, axis, add_value),
    ),
    "argsort": OpBinding(paddle.argsort, lacks=() if _SORTS_STABLY else ("stable",)),
    "kthvalue": OpBinding(lambda x, k=1, axis=-1, keepdim=False: paddle.kthvalue(x, k, axis, keepdim)),
    "argmax": _along(paddle.argmax),
    "argmin": _along(paddle.argmin),
    "cumsum": _along(paddle.cumsum, "exclusive", "reverse"),
    "cumprod": OpBinding(
        lambda x, dim=-1: paddle.cumprod(x, dim), lacks=("exclusive", "reverse"), output_dtypes=_KEEPS_INTEGERS
    ),
    "cummax": _along(paddle.cummax),
    "logcumsumexp": _along(paddle.logcumsumexp, "reverse"),
}
