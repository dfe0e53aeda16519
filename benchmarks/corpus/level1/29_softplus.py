import torch
from torch import nn

SIZES = {"batch_size": 2}
CALLS = [([], [(4, 64)]), ([], [(3, 7)])]


class RightNoThreshold(nn.Module):
    """The form that needs no threshold."""

    def forward(self, x):
        return x.clamp(min=0) + torch.log1p(torch.exp(-x.abs()))


class WrongTextbook(nn.Module):
    """log(1 + exp(x)) overflows past 88."""

    def forward(self, x):
        return torch.log(1 + torch.exp(x))
