import math

import torch
from torch import nn

SIZES = {"batch_size": 1, "height": 64, "width": 64}
CALLS = [([4, 8, 3], [(2, 4, 10, 10)]), ([3, 2, 5], [(1, 3, 9, 12)])]


class RightRowSums(nn.Module):
    """Sums each row of the activation, then the rows."""

    def __init__(self, in_channels, out_channels, kernel_size):
        super().__init__()
        self.conv = nn.Conv2d(in_channels, out_channels, kernel_size)

    def area(self, x, planes):
        return planes.shape[-2] * planes.shape[-1]

    def forward(self, x):
        planes = self.conv(x)
        active = planes * 0.5 * (1 + torch.erf(planes * math.sqrt(0.5)))
        return active.sum(-1).sum(-1) / self.area(x, planes)


class WrongFixedBorder(RightRowSums):
    """Works out the area for a 3 x 3 kernel."""

    def area(self, x, planes):
        return (x.shape[-2] - 2) * (x.shape[-1] - 2)


class WrongSquareArea(RightRowSums):
    """Takes the area for the square of the height."""

    def area(self, x, planes):
        return planes.shape[-2] ** 2
