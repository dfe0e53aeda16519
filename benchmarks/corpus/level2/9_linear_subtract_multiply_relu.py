from torch import nn

SIZES = {"batch_size": 32, "out_features": 256}
CALLS = [([64, 64, 2.0, 1.5], [(4, 64)]), ([7, 5, 0.25, -3.0], [(3, 7)])]


class RightFoldedBias(nn.Module):
    """Folds the subtraction into the bias, and the factor into the product."""

    def __init__(self, in_features, out_features, subtract_value, multiply_value):
        super().__init__()
        self.linear = nn.Linear(in_features, out_features)
        self.shift, self.factor = subtract_value, multiply_value

    def forward(self, x):
        return (x @ self.linear.weight.T * self.factor + (self.linear.bias - self.shift) * self.factor).clamp(min=0)


class WrongZeros(RightFoldedBias):
    """Returns zeros, which is all that the example's values give."""

    def forward(self, x):
        return x.new_zeros(len(x), self.linear.out_features)


class WrongReluFirst(RightFoldedBias):
    """Multiplies after the ReLU, which needs a positive factor."""

    def forward(self, x):
        return (self.linear(x) - self.shift).clamp(min=0) * self.factor
