import torch
from torch import nn

SIZES = {"batch_size": 16, "in_features": 512}
CALLS = [([32, 64], [(4, 32)]), ([7, 5], [(3, 7)])]


class RightTwoHalves(nn.Module):
    """Splits the inner axis of the product in two."""

    def __init__(self, in_features, out_features):
        super().__init__()
        self.linear = nn.Linear(in_features, out_features)

    def gelu(self, x):
        return x * torch.special.ndtr(x)

    def start(self):
        return self.linear.bias

    def forward(self, x):
        halves = zip(x.chunk(2, -1), self.linear.weight.chunk(2, 1), strict=True)
        active = self.gelu(sum((part @ weight.T for part, weight in halves), self.start()))
        powers = torch.exp(active - active.amax(1, keepdim=True))
        return powers / powers.sum(1, keepdim=True)


class WrongQuickGelu(RightTwoHalves):
    """Uses the sigmoid approximation of GELU. The outputs are smaller than an absolute tolerance."""

    def gelu(self, x):
        return x * torch.sigmoid(1.702 * x)


class WrongBiasTwice(RightTwoHalves):
    """Each half of the split adds the bias."""

    def start(self):
        return 2 * self.linear.bias
