"""A port's own ATen kernels, for `--import`. This gelu uses the tanh formula even where the exact one is asked for."""

import torch

library = torch.library.Library("aten", "IMPL")


def gelu(x, *, approximate="none"):
    return 0.5 * x * (1 + torch.tanh(0.7978845608028654 * (x + 0.044715 * x**3)))


library.impl("gelu", gelu, "CPU")
