import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 32, "input_size": 512, "hidden_size": 1024}
CALLS = [([16, 32, 256], [(4, 16)]), ([7, 9, 150], [(3, 7)])]


class RightColumnTiles(nn.Module):
    """Never stores the second product: each tile of 128 columns is reduced at once."""

    def __init__(self, input_size, hidden_size, output_size):
        super().__init__()
        self.linear1 = nn.Linear(input_size, hidden_size)
        self.linear2 = nn.Linear(hidden_size, output_size)

    def tiles(self):
        return zip(self.linear2.weight.split(128), self.linear2.bias.split(128), strict=True)

    def hidden(self, x):
        return 1 / (1 + torch.exp(-self.linear1(x)))

    def forward(self, x):
        if x.dim() != 2:
            raise ValueError("expected a matrix")
        hidden, out = self.hidden(x), x.new_full((len(x),), float("-inf"))
        for weight, bias in self.tiles():
            out = torch.logaddexp(out, F.linear(hidden, weight, bias).logsumexp(1))
        return out


class WrongPaddedColumns(RightColumnTiles):
    """Pads the weight to whole tiles, and each padded column adds exp(0)."""

    def tiles(self):
        for weight, bias in super().tiles():
            yield F.pad(weight, (0, 0, 0, 128 - len(bias))), F.pad(bias, (0, 128 - len(bias)))


class WrongBfloat16Hidden(RightColumnTiles):
    """Stores the hidden layer in bfloat16."""

    def hidden(self, x):
        return super().hidden(x).bfloat16().to(x.dtype)
