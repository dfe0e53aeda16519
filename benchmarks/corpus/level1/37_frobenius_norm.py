import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 2, "features": 4, "dim1": 128, "dim2": 128}
CALLS = [([], [(2, 4, 16, 16)]), ([], [(3, 5, 7, 11)])]


class RightTwoStages(nn.Module):
    """Sums squares within blocks of 256, then across them."""

    def blocks(self, flat):
        return F.pad(flat, (0, -flat.numel() % 256)).view(-1, 256)

    def forward(self, x):
        return x / self.blocks(x.reshape(-1)).square().sum(1).sum().sqrt()


class WrongWholeBlocks(RightTwoStages):
    """Leaves a last, partial block out of the norm."""

    def blocks(self, flat):
        return flat[: flat.numel() // 256 * 256].view(-1, 256)
