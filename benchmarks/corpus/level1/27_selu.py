import torch
from torch import nn

SIZES = {"batch_size": 2}
CALLS = [([], [(4, 64)]), ([], [(3, 7)])]


class RightFolded(nn.Module):
    """Adds the two branches, with the constants multiplied beforehand."""

    scale, alpha = 1.0507009873554805, 1.6732632423543772

    def forward(self, x):
        return self.scale * x.clamp(min=0) + (self.scale * self.alpha) * torch.expm1(x.clamp(max=0))


class WrongShortAlpha(RightFolded):
    """Has three digits of alpha."""

    alpha = 1.67


class WrongUnscaledBranch(RightFolded):
    """Leaves the scale out of the negative branch."""

    def forward(self, x):
        return torch.where(x > 0, self.scale * x, self.alpha * torch.expm1(x))
