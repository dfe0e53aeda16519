import math

import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 2}
CALLS = [([], [(4, 4096)]), ([], [(3, 7)]), ([], [(2, 2500)])]


class RightOnline(nn.Module):
    """One pass over blocks with a running maximum and a rescaled total."""

    def rescale(self, total, old, new):
        return total * torch.exp(old - new)

    def forward(self, x):
        peak = torch.full_like(x[:, :1], torch.finfo(x.dtype).min)
        total = torch.zeros_like(peak)
        for block in x.split(1024, dim=1):
            new = torch.maximum(peak, block.amax(1, keepdim=True))
            total = self.rescale(total, peak, new) + torch.exp(block - new).sum(1, keepdim=True)
            peak = new
        return torch.exp(x - peak) / total


class RightBaseTwo(nn.Module):
    """Uses exp2, and multiplies by the reciprocal of the total."""

    def forward(self, x):
        powers = torch.exp2((x - x.amax(1, keepdim=True)) * math.log2(math.e))
        return powers * powers.sum(1, keepdim=True).reciprocal()


class WrongNoRescale(RightOnline):
    """Keeps the old total when the running maximum grows."""

    def rescale(self, total, old, new):
        return total


class WrongNoMaximum(nn.Module):
    """Does not subtract the maximum."""

    def forward(self, x):
        powers = torch.exp(x)
        return powers / powers.sum(1, keepdim=True)


class WrongZeroPadding(RightOnline):
    """Masked loads give 0 where they should give minus infinity."""

    def forward(self, x):
        return super().forward(F.pad(x, (0, -x.shape[1] % 1024)))[:, : x.shape[1]].contiguous()
