import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 8, "in_features": 2048, "out_features": 2048}
CALLS = [([32, 32, 2, 0.5], [(4, 32)]), ([7, 11, 3, -2.0], [(3, 7)])]


class RightWindows(nn.Module):
    """Views the features as windows, and scales before the sum."""

    def __init__(self, in_features, out_features, kernel_size, scale_factor):
        super().__init__()
        self.matmul = nn.Linear(in_features, out_features)
        self.size, self.factor = kernel_size, scale_factor

    def maxima(self, features):
        return features.unfold(1, self.size, self.size).amax(2)

    def forward(self, x):
        return (self.maxima(self.matmul(x)) * self.factor).sum(1)


class WrongPartialWindow(RightWindows):
    """Counts a last, partial window, which the pool drops."""

    def maxima(self, features):
        tail = -features.shape[1] % self.size
        return super().maxima(F.pad(features, (0, tail), value=float("-inf")))


class WrongPairs(RightWindows):
    """Compares only the first two elements of a window."""

    def maxima(self, features):
        return features.unfold(1, self.size, self.size)[:, :, :2].amax(2)
