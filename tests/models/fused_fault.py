"""For `--import`: Inductor's `erf` is a thousandth off where it is fused with the op before it, and right alone."""

import torch
from torch._inductor import ir
from torch._inductor.lowering import lowerings

aten = torch.ops.aten
right = lowerings[aten.erf.default]


def erf(x):
    is_fused = isinstance(getattr(x.data, "data", None), ir.Pointwise)
    return lowerings[aten.mul.Tensor](right(x), 1.001) if is_fused else right(x)


lowerings[aten.erf.default] = erf
