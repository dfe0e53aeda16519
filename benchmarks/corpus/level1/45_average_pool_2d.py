import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 1, "channels": 2, "height": 512, "width": 512}
CALLS = [([11], [(2, 2, 32, 32)]), ([3, 2, 1], [(1, 2, 9, 14)]), ([2], [(2, 1, 6, 11)])]


class RightSeparable(nn.Module):
    """Sums along the rows, then along the columns."""

    def __init__(self, kernel_size, stride=None, padding=0):
        super().__init__()
        self.size, self.stride, self.padding = kernel_size, stride or kernel_size, padding

    def sums(self, x):
        rows = F.pad(x, (self.padding,) * 4).unfold(-1, self.size, self.stride).sum(-1)
        return rows.unfold(-2, self.size, self.stride).sum(-1)

    def forward(self, x):
        return self.sums(x) * (1 / self.size**2)


class WrongCountsValidCells(RightSeparable):
    """Divides by the cells inside the image, where padding should count too."""

    def forward(self, x):
        return self.sums(x) / self.sums(torch.ones_like(x))


class WrongSquareImage(RightSeparable):
    """Takes the height for the length of a row."""

    def forward(self, x):
        height, width = x.shape[-2:]
        cells = (torch.arange(height)[:, None] * height + torch.arange(width)) % (height * width)
        return super().forward(x.flatten(-2)[..., cells])
