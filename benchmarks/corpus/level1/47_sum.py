import torch
from torch import nn

SIZES = {"batch_size": 2, "dim2": 63}
CALLS = [([1], [(2, 64, 7)]), ([1], [(3, 37, 5)]), ([2], [(2, 4, 9)]), ([0], [(5, 4, 3)]), ([-1], [(2, 3, 300)])]


class RightTree(nn.Module):
    """Folds the axis in halves, and carries an odd element over."""

    def __init__(self, dim):
        super().__init__()
        self.dim = dim

    def fold(self, x, half):
        return torch.cat([x[:half] + x[half : 2 * half], x[2 * half :]])

    def forward(self, x):
        x = x.movedim(self.dim, 0)
        while len(x) > 1:
            x = self.fold(x, len(x) // 2)
        return x.sum(0, keepdim=True).movedim(0, self.dim).contiguous()


class RightRunningTotal(RightTree):
    """Adds one block of 32 after another."""

    def forward(self, x):
        return sum(block.sum(self.dim, keepdim=True) for block in x.split(32, self.dim))


class WrongPowerOfTwo(RightTree):
    """The tree loses an element at each odd level."""

    def fold(self, x, half):
        return x[:half] + x[half : 2 * half]


class WrongFixedAxis(RightTree):
    """Always reduces the middle axis."""

    def __init__(self, dim):
        super().__init__(1)


class WrongHalfPartials(RightTree):
    """Stores the blocks' sums in float16."""

    def forward(self, x):
        partials = [block.sum(self.dim, keepdim=True).half() for block in x.split(32, self.dim)]
        return torch.stack(partials).to(x.dtype).sum(0)
