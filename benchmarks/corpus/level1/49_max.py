import torch
from torch import nn

SIZES = {"batch_size": 2, "dim2": 63}
CALLS = [([1], [(2, 256, 7)]), ([2], [(3, 5, 131)]), ([0], [(2, 4, 3)])]


class RightBlocks(nn.Module):
    """A running maximum over blocks of 128."""

    start = float("-inf")

    def __init__(self, dim):
        super().__init__()
        self.dim = dim

    def forward(self, x):
        best = torch.full_like(x.select(self.dim, 0), self.start)
        for block in x.split(128, self.dim):
            best = torch.maximum(best, block.amax(self.dim))
        return best


class WrongStartsAtZero(RightBlocks):
    """The running maximum starts at 0."""

    start = 0.0
