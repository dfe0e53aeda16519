import torch
from torch import nn

SIZES = {"batch_size": 4, "features": 8, "dim1": 128, "dim2": 128}
CALLS = [([4], [(8, 4, 16, 16)]), ([3], [(2, 3, 5, 3)])]


class RightTwoPasses(nn.Module):
    """The mean, then the variance about it, with each channel as one row."""

    def __init__(self, num_features):
        super().__init__()
        self.bn = nn.BatchNorm2d(num_features)

    def moments(self, rows):
        mean = rows.mean(1)
        return mean, (rows - mean[:, None]).square().mean(1)

    def affine(self, normal):
        return normal * self.bn.weight[:, None, None] + self.bn.bias[:, None, None]

    def forward(self, x):
        mean, variance = self.bn.running_mean, self.bn.running_var
        if self.training:
            rows = x.transpose(0, 1).flatten(1)
            count = rows.shape[1]
            mean, variance = self.moments(rows)
            self.bn.running_mean.lerp_(mean.detach(), self.bn.momentum)
            self.bn.running_var.lerp_(variance.detach() * (count / (count - 1)), self.bn.momentum)
            self.bn.num_batches_tracked += 1
        return self.affine((x - mean[:, None, None]) * torch.rsqrt(variance + self.bn.eps)[:, None, None])


class RightMergedBlocks(RightTwoPasses):
    """Merges the moments of 16 blocks by Chan's formula."""

    def moments(self, rows):
        count, mean, squares = 0, 0, 0
        for block in rows.chunk(16, dim=1):
            size, own = block.shape[1], block.mean(1)
            step = own - mean
            squares = squares + (block - own[:, None]).square().sum(1) + step * (step * (count * size / (count + size)))
            count += size
            mean = mean + step * (size / count)
        return mean, squares / count


class WrongOnePass(RightTwoPasses):
    """The mean of squares less the square of the mean, which cancels."""

    def moments(self, rows):
        mean = rows.mean(1)
        return mean, (rows.square().mean(1) - mean.square()).clamp(min=0)


class WrongUnbiased(RightTwoPasses):
    """Normalises by the unbiased variance."""

    def moments(self, rows):
        return rows.mean(1), rows.var(1)


class WrongNoAffine(RightTwoPasses):
    """Leaves out the weight and the bias, which start at 1 and 0."""

    def affine(self, normal):
        return normal
