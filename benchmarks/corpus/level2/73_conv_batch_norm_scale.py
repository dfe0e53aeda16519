import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 4, "height": 32, "width": 32}
CALLS = [([4, 8, 3, 2.0], [(4, 4, 10, 10)]), ([3, 2, 2, -0.3], [(2, 3, 5, 7)])]


class RightScaledAffine(nn.Module):
    """Folds the factor into the norm's weight and bias."""

    def __init__(self, in_channels, out_channels, kernel_size, scaling_factor):
        super().__init__()
        self.conv = nn.Conv2d(in_channels, out_channels, kernel_size)
        self.bn = nn.BatchNorm2d(out_channels)
        self.factor = scaling_factor

    def affine(self):
        return self.bn.weight * self.factor, self.bn.bias * self.factor

    def uses_batch(self):
        return self.training

    def forward(self, x):
        self.bn.num_batches_tracked += self.training
        return F.batch_norm(self.conv(x), self.bn.running_mean, self.bn.running_var, *self.affine(), self.uses_batch())


class WrongUnscaledBias(RightScaledAffine):
    """Does not scale the norm's bias, which starts at 0."""

    def affine(self):
        return self.bn.weight * self.factor, self.bn.bias


class WrongRunningStatistics(RightScaledAffine):
    """Normalises as in inference. It is wrong at the example too."""

    def uses_batch(self):
        return False
