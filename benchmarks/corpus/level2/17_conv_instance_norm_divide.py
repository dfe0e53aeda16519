import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 1, "out_channels": 8}
CALLS = [([4, 8, 3, 2.0], [(2, 4, 16, 16)]), ([3, 2, 2, 5.0], [(1, 3, 5, 7)])]


class RightNoBias(nn.Module):
    """Leaves out the convolution's bias, which the norm cancels, and folds the divisor into the deviation."""

    correction = 0

    def __init__(self, in_channels, out_channels, kernel_size, divide_by):
        super().__init__()
        self.conv = nn.Conv2d(in_channels, out_channels, kernel_size)
        self.divisor = divide_by

    def forward(self, x):
        planes = F.conv2d(x, self.conv.weight)
        variance, mean = torch.var_mean(planes, (-2, -1), correction=self.correction, keepdim=True)
        return (planes - mean) * (torch.rsqrt(variance + 1e-5) / self.divisor)


class WrongUnbiased(RightNoBias):
    """Uses torch.var's default, the unbiased variance."""

    correction = 1


class WrongFixedDivisor(RightNoBias):
    """The example's divisor is compiled in."""

    def __init__(self, in_channels, out_channels, kernel_size, divide_by):
        super().__init__(in_channels, out_channels, kernel_size, 2.0)
