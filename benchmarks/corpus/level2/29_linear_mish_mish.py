import torch
from torch import nn

SIZES = {"batch_size": 32, "out_features": 256}
CALLS = [([64, 64], [(4, 64)]), ([7, 5], [(3, 7)])]


class RightOneExponential(nn.Module):
    """Writes tanh(softplus(x)) as a ratio in exp(x), which is 1 past 20."""

    limit = 20

    def __init__(self, in_features, out_features):
        super().__init__()
        self.linear = nn.Linear(in_features, out_features)

    def mish(self, x):
        grown = torch.exp(x.clamp(max=self.limit))
        top = grown * (grown + 2)
        return x * (top / (top + 2))

    def forward(self, x):
        return self.mish(self.mish(x @ self.linear.weight.T + self.linear.bias))


class WrongOverflow(RightOneExponential):
    """Has no limit, so the ratio is NaN past 44."""

    limit = float("inf")


class WrongOneMish(RightOneExponential):
    """Takes Mish for idempotent. It is wrong at the example too."""

    def forward(self, x):
        return self.mish(self.linear(x))
