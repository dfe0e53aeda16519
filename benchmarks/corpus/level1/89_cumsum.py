import torch
from torch import nn

SIZES = {"batch_size": 8}
CALLS = [([1], [(2, 2048)]), ([1], [(3, 1500)]), ([0], [(5, 7)]), ([1], [(1, 40000)])]


class RightBlockScan(nn.Module):
    """Scans blocks of 1,024, and carries the total forward."""

    def __init__(self, dim):
        super().__init__()
        self.dim = dim

    def carried(self, index, block, carry):
        return carry

    def forward(self, x):
        carry, scanned = 0, []
        for index, block in enumerate(x.split(1024, self.dim)):
            scanned.append(block.cumsum(self.dim) + self.carried(index, block, carry))
            carry = scanned[-1].narrow(self.dim, -1, 1)
        return torch.cat(scanned, self.dim)


class RightDoubling(RightBlockScan):
    """The scan of Hillis and Steele."""

    def forward(self, x):
        x, step = x.movedim(self.dim, 0).clone(), 1
        while step < len(x):
            x, step = torch.cat([x[:step], x[step:] + x[:-step]]), 2 * step
        return x.movedim(0, self.dim).contiguous()


class WrongTailWithoutCarry(RightBlockScan):
    """The separate path for a partial block forgets the carry."""

    def carried(self, index, block, carry):
        return carry if block.shape[self.dim] == 1024 else 0


class WrongOneWarpOfBlocks(RightBlockScan):
    """One warp scans the blocks' totals, so the scan starts again after 32 blocks: just past the example's length."""

    def carried(self, index, block, carry):
        return carry if index % 32 else 0
