import torch
from torch import nn

SIZES = {"batch_size": 2}
CALLS = [([1.0], [(4, 64)]), ([0.3], [(3, 7)])]


class RightBranchFree(nn.Module):
    """Adds the positive and the negative part."""

    def __init__(self, alpha=1.0):
        super().__init__()
        self.alpha = alpha

    def forward(self, x):
        return x.clamp(min=0) + self.alpha * torch.expm1(x.clamp(max=0))


class WrongIgnoredAlpha(RightBranchFree):
    """Never hands alpha to the kernel."""

    def forward(self, x):
        return torch.where(x > 0, x, torch.expm1(x))
