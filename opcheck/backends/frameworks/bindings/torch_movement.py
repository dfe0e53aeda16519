"""Ops that move, index, order and scan in torch. Some take only int64 indices."""

from typing import Any

import torch

from opcheck.backends.frameworks.framework import Function, OpBinding

Pair = Any


def _pad(x: Any, paddings: list[int], pad_value: complex = 0) -> Any:
    """torch lists the axes from the last one."""
    widths = [n for start in reversed(range(0, len(paddings), 2)) for n in paddings[start : start + 2]]
    return torch.constant_pad_nd(x, widths, pad_value)


def _slice(x: Any, axes: list[int], starts: list[int], ends: list[int]) -> Any:
    for axis, start, end in zip(axes, starts, ends, strict=True):
        x = torch.ops.aten.slice(x, axis, start, end)
    return x


def _unsqueeze(x: Any, axis: list[int]) -> Any:
    for one in axis:
        x = torch.unsqueeze(x, one)
    return x


def _unfold(x: Any, kernel_sizes: Pair, strides: Pair = 1, paddings: Pair = 0, dilations: Pair = 1) -> Any:
    return torch.nn.functional.unfold(x, kernel_sizes, dilations, paddings, strides)


def _fold(
    x: Any, output_sizes: Pair, kernel_sizes: Pair, strides: Pair = 1, paddings: Pair = 0, dilations: Pair = 1
) -> Any:
    return torch.nn.functional.fold(x, output_sizes, kernel_sizes, dilations, paddings, strides)


def _extreme(function: Function) -> OpBinding:
    return OpBinding(lambda x, axis=-1, keepdim=False, flatten=False: function(x, None if flatten else axis, keepdim))


BINDINGS = {
    "reshape": OpBinding(torch.reshape),
    "flatten": OpBinding(lambda x, start_axis=0, stop_axis=-1: torch.flatten(x, start_axis, stop_axis)),
    "squeeze": OpBinding(lambda x, axis=(): torch.squeeze(x, axis) if axis else torch.squeeze(x)),
    "unsqueeze": OpBinding(_unsqueeze),
    "transpose": OpBinding(lambda x, perm: torch.permute(x, perm)),
    "flip": OpBinding(lambda x, axis: torch.flip(x, axis)),
    "roll": OpBinding(lambda x, shifts, axis=(): torch.roll(x, shifts, axis)),
    "concat": OpBinding(lambda x, axis=0: torch.cat(x, axis)),
    "stack": OpBinding(lambda x, axis=0: torch.stack(x, axis)),
    "split": OpBinding(lambda x, sections, axis=0: torch.split(x, sections, axis)),
    "tile": OpBinding(lambda x, repeat_times: torch.tile(x, repeat_times)),
    "expand_as": OpBinding(lambda x, y: x.expand_as(y)),
    "pad": OpBinding(_pad),
    "slice": OpBinding(_slice),
    "tril": OpBinding(torch.tril, torch.Tensor.tril_),
    "triu": OpBinding(torch.triu, torch.Tensor.triu_),
    "diagonal": OpBinding(lambda x, offset=0, axis1=0, axis2=1: torch.diagonal(x, offset, axis1, axis2)),
    "diag_embed": OpBinding(torch.diag_embed),
    "gather_nd": OpBinding(lambda x, index: torch.ops.aten.index(x, index.unbind(-1))),
    "take_along_axis": OpBinding(lambda arr, indices, axis: torch.gather(arr, axis, indices.long())),
    # Its own padding_idx only stops the gradient.
    "embedding": OpBinding(torch.nn.functional.embedding, lacks=("padding_idx",)),
    "scatter": OpBinding(
        lambda x, index, updates: x.index_copy(0, index.long(), updates),
        lambda x, index, updates: x.index_copy_(0, index.long(), updates),
        lacks=("overwrite",),
    ),
    "index_add": OpBinding(
        lambda x, index, add_value, axis=0: x.index_add(axis, index, add_value),
        lambda x, index, add_value, axis=0: x.index_add_(axis, index, add_value),
    ),
    "unfold": OpBinding(_unfold),
    "fold": OpBinding(_fold),
    "sort": OpBinding(lambda x, axis=-1, descending=False: torch.sort(x, axis, descending).values),
    "argsort": OpBinding(lambda x, axis=-1, stable=False, **flags: torch.argsort(x, dim=axis, stable=stable, **flags)),
    "kthvalue": OpBinding(lambda x, k=1, axis=-1, keepdim=False: tuple(torch.kthvalue(x, k, axis, keepdim))),
    "searchsorted": OpBinding(torch.searchsorted),
    "argmax": _extreme(torch.argmax),
    "argmin": _extreme(torch.argmin),
    "cumsum": OpBinding(lambda x, axis=-1: torch.cumsum(x, axis), lacks=("flatten", "exclusive", "reverse")),
    "cumprod": OpBinding(lambda x, dim=-1: torch.cumprod(x, dim), lacks=("exclusive", "reverse")),
    "cummax": OpBinding(lambda x, axis=-1: tuple(torch.cummax(x, axis))),
    "logcumsumexp": OpBinding(lambda x, axis=-1: torch.logcumsumexp(x, axis), lacks=("flatten", "reverse")),
}
