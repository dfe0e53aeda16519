import torch
from torch import nn

SIZES = {"batch_size": 2, "n": 256}
CALLS = [([], [(2, 64, 32), (2, 32, 16)]), ([], [(3, 70, 131), (3, 131, 9)])]


class RightSplitK(nn.Module):
    """Four partial products over the inner axis, added at the end."""

    def forward(self, a, b):
        parts = zip(a.tensor_split(4, dim=2), b.tensor_split(4, dim=1), strict=True)
        return torch.stack([left @ right for left, right in parts]).sum(0)


class WrongRowTiles(nn.Module):
    """Launches too few row tiles, so the last rows stay zero."""

    def forward(self, a, b):
        out = a.new_zeros(a.shape[0], a.shape[1], b.shape[2])
        for tile in range(max(1, a.shape[1] // 32)):
            rows = slice(32 * tile, 32 * tile + 32)
            out[:, rows] = a[:, rows] @ b
        return out


class WrongUnevenSplit(nn.Module):
    """Splits the inner axis in four and loses the remainder."""

    def forward(self, a, b):
        step = a.shape[2] // 4
        return sum(a[:, :, i * step : (i + 1) * step] @ b[:, i * step : (i + 1) * step] for i in range(4))
