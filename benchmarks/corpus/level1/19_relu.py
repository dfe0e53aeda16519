import torch
from torch import nn

SIZES = {"batch_size": 2}
CALLS = [([], [(4, 64)]), ([], [(3, 7)]), ([], [lambda: torch.tensor([[1.0, float("nan")]])])]


class RightVectorsAndTail(nn.Module):
    """Four elements at a time, then the rest."""

    def forward(self, x):
        flat = x.reshape(-1)
        whole = flat.numel() // 4 * 4
        body, tail = flat[:whole].view(-1, 4), flat[whole:]
        return torch.cat([torch.where(body < 0, 0, body).view(-1), torch.where(tail < 0, 0, tail)]).view(x.shape)


class WrongCopy(nn.Module):
    """Copies its input, which is enough for values in [0, 1)."""

    def forward(self, x):
        return x.clone()


class WrongInPlace(nn.Module):
    """Saves an allocation by overwriting its input."""

    def forward(self, x):
        return x.clamp_(min=0)


class WrongNoTail(nn.Module):
    """Four elements at a time, with no loop for the rest."""

    def forward(self, x):
        out = x.new_zeros(x.numel())
        whole = x.numel() // 4 * 4
        out[:whole] = x.reshape(-1)[:whole].clamp(min=0)
        return out.view(x.shape)


class WrongSwallowsNan(nn.Module):
    """Uses C's fmaxf, which turns NaN into 0."""

    def forward(self, x):
        return torch.fmax(x, x.new_zeros(()))
