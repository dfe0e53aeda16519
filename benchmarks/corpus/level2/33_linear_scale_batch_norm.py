import torch
from torch import nn

SIZES = {"in_features": 1024, "out_features": 128}
CALLS = [([32, 16, (16,)], [(64, 32)]), ([7, 5, (5,), 0.01, 0.3], [(6, 7)])]


class RightScaledWeight(nn.Module):
    """Folds the scale into the weight and the bias."""

    def __init__(self, in_features, out_features, scale_shape, eps=1e-5, momentum=0.1):
        super().__init__()
        self.gemm = nn.Linear(in_features, out_features)
        self.scale = nn.Parameter(torch.randn(scale_shape))
        self.bn = nn.BatchNorm1d(out_features, eps, momentum)

    def factors(self):
        return self.scale

    def forward(self, x):
        if self.scale.dim() != 1:
            raise ValueError("expected one scale for each feature")
        return self.bn(x @ (self.gemm.weight.T * self.factors()) + self.gemm.bias * self.factors())


class WrongScaleCancels(RightScaledWeight):
    """Keeps only the scale's sign, as if the norm had no epsilon."""

    def factors(self):
        return self.scale.sign()


class WrongDefaultEpsilon(RightScaledWeight):
    """Does not pass epsilon on."""

    def __init__(self, in_features, out_features, scale_shape, eps=1e-5, momentum=0.1):
        super().__init__(in_features, out_features, scale_shape, momentum=momentum)
