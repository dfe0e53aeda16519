import torch
from torch import nn

SIZES = {"batch_size": 8}
CALLS = [([1], [(2, 1024)]), ([1], [(3, 700)]), ([0], [(5, 7)])]


class RightBlocksFromTheEnd(nn.Module):
    """Scans blocks of 512 from the last to the first."""

    def __init__(self, dim):
        super().__init__()
        self.dim = dim

    def forward(self, x):
        carry, scanned = 0, []
        for block in reversed(x.split(512, self.dim)):
            scanned.append(block.flip(self.dim).cumsum(self.dim).flip(self.dim) + carry)
            carry = scanned[-1].narrow(self.dim, 0, 1)
        return torch.cat(scanned[::-1], self.dim)


class WrongLastAxis(RightBlocksFromTheEnd):
    """Always scans the last axis, which keeps the shape."""

    def __init__(self, dim):
        super().__init__(-1)
