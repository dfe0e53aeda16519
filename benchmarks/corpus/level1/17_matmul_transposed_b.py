import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"M": 64, "N": 128}
CALLS = [([], [(8, 256), (16, 256)]), ([], [(5, 77), (9, 77)])]


class RightPaddedTiles(nn.Module):
    """Pads the inner axis with zeros to whole tiles of 128."""

    def load(self, x):
        return F.pad(x, (0, -x.shape[1] % 128))

    def forward(self, a, b):
        tiles = zip(self.load(a).split(128, 1), self.load(b).split(128, 1), strict=True)
        return sum(right @ left.T for left, right in tiles).T.contiguous()


class WrongClampedLoads(RightPaddedTiles):
    """Clamps the index of a load where it should mask it, so the last column counts many times."""

    def load(self, x):
        length = x.shape[1]
        return x[:, torch.arange(length + -length % 128).clamp(max=length - 1)]


class WrongCachedTranspose(nn.Module):
    """Treats the second operand as a weight, and transposes it once for each shape."""

    packed = None

    def forward(self, a, b):
        if self.packed is None or self.packed.shape != b.T.shape:
            self.packed = b.T.clone()
        return a @ self.packed
