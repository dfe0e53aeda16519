import torch
from torch import nn

SIZES = {"batch_size": 2}
CALLS = [([], [(4, 64)]), ([], [(3, 7)])]


class RightTwoBranches(nn.Module):
    """Takes the exponential of a value that is never positive."""

    def forward(self, x):
        small = torch.exp(-x.abs())
        return torch.where(x >= 0, 1, small) / (1 + small)


class WrongOverflow(nn.Module):
    """exp(x) / (1 + exp(x)) is NaN past 88."""

    def forward(self, x):
        grown = torch.exp(x)
        return grown / (1 + grown)


class WrongPolynomial(nn.Module):
    """A Taylor polynomial that is only good near 0."""

    def forward(self, x):
        square = x * x
        return (0.5 + x * (1 / 4 + square * (-1 / 48 + square * (1 / 480 - square * 17 / 80640)))).clamp(0, 1)
