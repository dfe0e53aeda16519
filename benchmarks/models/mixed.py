"""A small model with the usual layers of both a convolutional network and a transformer."""

import torch
from torch import nn
from torch.nn import functional


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(
            *(nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(2)),
            *(nn.Conv2d(8, 16, 3, padding=1, bias=False), nn.GroupNorm(4, 16), nn.SiLU()),
            *(nn.Upsample(scale_factor=2, mode="bilinear"), nn.AvgPool2d(3)),
        )
        self.embedding, self.norm, self.qkv = nn.Embedding(20, 16), nn.LayerNorm(16), nn.Linear(16, 48)
        self.mlp = nn.Sequential(nn.Linear(16, 40), nn.GELU(), nn.Linear(40, 16), nn.Tanh())
        self.head = nn.Linear(16, 20)

    def forward(self, image, tokens):
        x = torch.cat([self.stem(image).flatten(2).mT, self.embedding(tokens)], 1)
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, 2, 8)).permute(2, 0, 3, 1, 4)
        mask = torch.full((x.shape[1],) * 2, torch.finfo(q.dtype).min, dtype=q.dtype, device=q.device).triu(1)
        x = x + functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)
        x = x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6)
        x = self.mlp(x) * torch.sigmoid(x) + (x @ x.mT / 16).softmax(-1) @ x.cumsum(1)
        logits = self.head(x[:, -tokens.shape[1] :])
        return {"loss": functional.cross_entropy(logits.flatten(0, 1), tokens.flatten()), "logits": logits}


def get_inputs():
    return [torch.randn(2, 3, 12, 12), torch.randint(20, (2, 7))]
