import torch
from torch import nn

SIZES = {"batch_size": 2, "dim1": 64, "dim2": 64}
CALLS = [
    ([16, 8], [(2, 16, 8, 8)]),
    ([16, 2], [(3, 16, 5, 3)]),
    ([6, 3], [(2, 6, 7)]),
]


class RightRows(nn.Module):
    """Each group of each sample is one row."""

    def __init__(self, num_features, num_groups):
        super().__init__()
        self.gn = nn.GroupNorm(num_groups, num_features)
        self.groups = num_groups

    def inverse_deviation(self, variance):
        return torch.rsqrt(variance + self.gn.eps)

    def channels(self):
        return torch.arange(self.gn.num_channels)

    def forward(self, x):
        rows = x.reshape(x.shape[0], self.groups, -1)
        centred = rows - rows.mean(2, keepdim=True)
        normal = centred * self.inverse_deviation(centred.square().mean(2, keepdim=True))
        weight, bias = self.gn.weight[self.channels(), None], self.gn.bias[self.channels(), None]
        return (normal.view(*x.shape[:2], -1) * weight + bias).view(x.shape)


class WrongEightGroups(RightRows):
    """The number of groups is compiled in."""

    def __init__(self, num_features, num_groups):
        super().__init__(num_features, num_groups)
        self.groups = 8


class WrongAffineIndex(RightRows):
    """Indexes the weight and bias by the channel's place in its group."""

    def channels(self):
        return super().channels() % (self.gn.num_channels // self.groups)


class WrongEpsilonOutside(RightRows):
    """Adds epsilon to the deviation, not to the variance."""

    def inverse_deviation(self, variance):
        return 1 / (variance.sqrt() + self.gn.eps)
