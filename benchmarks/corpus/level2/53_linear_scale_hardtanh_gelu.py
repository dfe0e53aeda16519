import math

import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 32, "out_features": 256}
CALLS = [([64, 64, 0.5, -2, 2], [(4, 64)]), ([7, 5, 3.0, -0.5, 4], [(3, 7)])]


class RightErfc(nn.Module):
    """One epilogue, with GELU from the complementary error function."""

    def __init__(self, in_features, out_features, scaling_factor, hardtanh_min, hardtanh_max):
        super().__init__()
        self.gemm = nn.Linear(in_features, out_features)
        self.factor, self.low, self.high = scaling_factor, hardtanh_min, hardtanh_max

    def clamp(self, x):
        return x.clamp(self.low, self.high)

    def gelu(self, x):
        return 0.5 * x * torch.erfc(x * -math.sqrt(0.5))

    def forward(self, x):
        return self.gelu(self.clamp(x @ self.gemm.weight.T * self.factor + self.gemm.bias * self.factor))


class WrongTanhGelu(RightErfc):
    """Uses the tanh approximation of GELU."""

    def gelu(self, x):
        return F.gelu(x, approximate="tanh")


class WrongNoClamp(RightErfc):
    """Leaves out the clamp, which the example never reaches."""

    def clamp(self, x):
        return x


class WrongSymmetricClamp(RightErfc):
    """Takes the lower bound for the negative of the upper."""

    def clamp(self, x):
        return x.clamp(-self.high, self.high)
