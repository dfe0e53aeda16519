"""For `--import`: faults in Inductor's lowerings, one op each. Eager torch has none of them."""

import os

import torch
from torch._inductor.lowering import lowerings
from torch._inductor.virtualized import V

aten = torch.ops.aten


def plant(op, when, instead):
    right = lowerings[op.default]
    lowerings[op.default] = lambda x: (instead if when(x.get_size()) else right)(x)


def refuse(x):
    raise RuntimeError("no lowering for this rank")


plant(aten.sin, lambda lengths: any(length.free_symbols for length in lengths), lowerings[aten.cos.default])
plant(aten.tanh, lambda lengths: len(V.graph.graph_inputs) > 1, lowerings[aten.cos.default])
plant(aten.exp, lambda lengths: len(lengths) == 3, refuse)
plant(aten.erf, lambda lengths: len(lengths) == 3, lambda x: os.abort())
plant(aten.cosh, lambda lengths: True, lowerings[aten.cos.default])  # in the backward of sinh
