import torch
from torch import nn

SIZES = {"batch_size": 2, "dim2": 63}
CALLS = [([1], [(2, 256, 7)]), ([2], [(3, 5, 131)]), ([1], [lambda: torch.randint(0, 3, (2, 300, 4)).float()])]


class RightBlocks(nn.Module):
    """The best of each block of 128, then the best block."""

    def __init__(self, dim):
        super().__init__()
        self.dim = dim

    def best_block(self, values):
        return values.argmax(0, keepdim=True)

    def forward(self, x):
        found = [block.max(self.dim) for block in x.split(128, self.dim)]
        places = torch.stack([best.indices + 128 * i for i, best in enumerate(found)])
        return places.gather(0, self.best_block(torch.stack([best.values for best in found])))[0]


class WrongLastOfTies(RightBlocks):
    """A later block wins a tie, where torch documents the first index."""

    def best_block(self, values):
        return len(values) - 1 - values.flip(0).argmax(0, keepdim=True)


class WrongComparesBits(RightBlocks):
    """Compares floats by their bits, as with an integer atomicMax, which reverses negative values."""

    def forward(self, x):
        return super().forward(x.float().contiguous().view(torch.int32))
