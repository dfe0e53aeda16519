import torch
from torch import nn

SIZES = {"batch_size": 1, "seq_len": 128}
CALLS = [([192, 2, 0.0, 0.0, 64], [(1, 64, 192)]), ([12, 3, 0.0, 0.0, 128], [(2, 75, 12)])]


class RightQueryBlocks(nn.Module):
    """Each block of 64 queries reads only the keys up to its own end."""

    def __init__(self, n_embd, n_head, attn_pdrop, resid_pdrop, max_seqlen):
        super().__init__()
        if attn_pdrop or resid_pdrop:
            raise NotImplementedError("dropout")
        self.c_attn = nn.Linear(n_embd, 3 * n_embd)
        self.c_proj = nn.Linear(n_embd, n_embd)
        self.heads = n_head

    def scale(self, q):
        return q.shape[-1] ** -0.5

    def mask(self, scores, future):
        return scores.masked_fill(future, float("-inf"))

    def forward(self, x):
        q, k, v = self.c_attn(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        blocks = []
        for start in range(0, x.shape[1], 64):
            end = min(start + 64, x.shape[1])
            scores = (q[:, :, start:end] * self.scale(q)) @ k[:, :, :end].mT
            future = torch.arange(end) > torch.arange(start, end)[:, None]
            blocks.append(self.mask(scores, future).softmax(-1) @ v[:, :, :end])
        return self.c_proj(torch.cat(blocks, 2).transpose(1, 2).flatten(2))


class WrongFixedHeadSize(RightQueryBlocks):
    """The example's head size is compiled into the scale."""

    def scale(self, q):
        return 96**-0.5


class WrongFiniteMask(RightQueryBlocks):
    """Masks by subtracting 10,000, which large scores overcome."""

    def mask(self, scores, future):
        return scores - 1e4 * future
