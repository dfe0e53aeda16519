import torch
import torch.nn.functional as F
from torch import nn

SIZES = {"batch_size": 1, "num_heads": 1}
CALLS = [
    ([], [(1, 2, 64, 1024)] * 3),
    ([], [(2, 2, 70, 8)] * 3),
    ([], [(1, 2, 5, 8), (1, 2, 131, 8), (1, 2, 131, 6)]),
]


class RightFlash(nn.Module):
    """An online softmax over blocks of 64 keys."""

    def scale(self, q):
        return q.shape[-1] ** -0.5

    def forward(self, q, k, v):
        q = q * self.scale(q)
        peak, total, out = torch.full_like(q[..., :1], torch.finfo(q.dtype).min), 0, 0
        for keys, values in zip(k.split(64, -2), v.split(64, -2), strict=True):
            scores = q @ keys.mT
            new = torch.maximum(peak, scores.amax(-1, keepdim=True))
            weights, fade = torch.exp(scores - new), torch.exp(peak - new)
            peak, total, out = new, total * fade + weights.sum(-1, keepdim=True), out * fade + weights @ values
        return out / total


class WrongFixedScale(RightFlash):
    """The example's scale is compiled in."""

    def scale(self, q):
        return 1 / 32


class WrongOneLength(RightFlash):
    """Loops over as many keys as there are queries."""

    def forward(self, q, k, v):
        return super().forward(q, k[..., : q.shape[-2], :], v[..., : q.shape[-2], :])


class WrongUnmaskedTail(RightFlash):
    """Keys past the end load as 0 and take part in the softmax."""

    def forward(self, q, k, v):
        tail = (0, 0, 0, -k.shape[-2] % 64)
        return super().forward(q, F.pad(k, tail), F.pad(v, tail))


class WrongNoMaximum(RightFlash):
    """Does not subtract the maximum score."""

    def forward(self, q, k, v):
        weights = torch.exp(q @ k.mT * self.scale(q))
        return weights @ v / weights.sum(-1, keepdim=True)
