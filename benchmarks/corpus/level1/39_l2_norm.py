import torch
from torch import nn

SIZES = {"batch_size": 8}
CALLS = [([], [(4, 512)]), ([], [(3, 7)])]


class RightReciprocalRoot(nn.Module):
    """Adds up the squares in eight strided lanes, and multiplies by the reciprocal root."""

    def squares(self, x):
        return sum(x[:, lane::8].square().sum(1, keepdim=True) for lane in range(8))

    def forward(self, x):
        return x * torch.rsqrt(self.squares(x))


class WrongAddedEpsilon(RightReciprocalRoot):
    """Guards the root with an epsilon that the problem does not have."""

    def squares(self, x):
        return super().squares(x) + 1e-6


class WrongHalfTotal(RightReciprocalRoot):
    """Keeps the total in float16."""

    def squares(self, x):
        return super().squares(x).half().to(x.dtype)
