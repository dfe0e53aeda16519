import torch
from torch import nn

SIZES = {"batch_size": 8}
CALLS = [
    ([1], [(2, 1024), lambda: torch.rand(2, 1024) < 0.5]),
    ([0], [(300, 3), lambda: torch.rand(300, 3) < 0.5]),
    ([1], [(2, 900), lambda: (torch.arange(900) // 300 != 1).repeat(2, 1)]),
]


class RightFused(nn.Module):
    """Masks and scans one block of 128 at a time."""

    def __init__(self, dim):
        super().__init__()
        self.dim = dim

    def scan(self, block, kept, carry):
        return (block * kept).cumsum(self.dim) + carry

    def forward(self, x, mask):
        x, mask = torch.broadcast_tensors(x, mask)
        carry, scanned = 0, []
        for block, kept in zip(x.split(128, self.dim), mask.split(128, self.dim), strict=True):
            scanned.append(self.scan(block, kept, carry))
            carry = scanned[-1].narrow(self.dim, -1, 1)
        return torch.cat(scanned, self.dim)


class WrongMasksInPlace(RightFused):
    """Applies the mask to the caller's tensor."""

    def scan(self, block, kept, carry):
        return block.mul_(kept).cumsum(self.dim) + carry


class WrongSkipsMaskedBlocks(RightFused):
    """Leaves a fully masked block early, without writing the carry."""

    def scan(self, block, kept, carry):
        return super().scan(block, kept, carry) * kept.any(self.dim, keepdim=True)
