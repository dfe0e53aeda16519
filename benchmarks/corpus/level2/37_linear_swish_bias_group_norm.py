import torch
from torch import nn

SIZES = {"batch_size": 32}
CALLS = [([16, 128, 2, (128,)], [(4, 16)]), ([7, 128, 8, (128,)], [(3, 7)]), ([5, 15, 3, (15,)], [(2, 5)])]


class RightFusedEpilogue(nn.Module):
    """Swish as a division, then two passes over each group."""

    def __init__(self, in_features, out_features, num_groups, bias_shape):
        super().__init__()
        self.matmul = nn.Linear(in_features, out_features)
        self.bias = nn.Parameter(torch.randn(bias_shape))
        self.group_norm = nn.GroupNorm(num_groups, out_features)

    def normalise(self, group):
        centred = group - group.mean(-1, keepdim=True)
        return centred * torch.rsqrt(centred.square().mean(-1, keepdim=True) + self.group_norm.eps)

    def groups(self, x):
        return x.chunk(self.group_norm.num_groups, 1)

    def affine(self, normal):
        return torch.addcmul(self.group_norm.bias, normal, self.group_norm.weight)

    def forward(self, x):
        if x.dim() != 2:
            raise ValueError("expected a matrix")
        x = self.matmul(x)
        x = x / (1 + torch.exp(-x)) + self.bias
        return self.affine(torch.cat([self.normalise(group) for group in self.groups(x)], 1))


class WrongGroupsOf64(RightFusedEpilogue):
    """A group is one block of 64 threads, whatever the arguments."""

    def groups(self, x):
        return x.split(64, 1)


class WrongNoShift(RightFusedEpilogue):
    """Leaves out the norm's bias, which starts at 0."""

    def affine(self, normal):
        return normal * self.group_norm.weight
