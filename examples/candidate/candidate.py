"""The reference with its norm written out, and its product summed block by block."""

import torch


class ModelNew(torch.nn.Module):
    def __init__(self, features, classes):
        super().__init__()
        self.norm = torch.nn.LayerNorm(features)
        self.linear = torch.nn.Linear(features, classes)

    def forward(self, x):
        centred = x - x.mean(-1, keepdim=True)
        x = centred * torch.rsqrt(centred.square().mean(-1, keepdim=True) + self.norm.eps)
        x = x * self.norm.weight + self.norm.bias
        blocks = zip(x.split(64, -1), self.linear.weight.split(64, -1), strict=True)
        logits = sum(part @ weight.T for part, weight in blocks) + self.linear.bias
        weights = torch.exp(logits - logits.amax(-1, keepdim=True))
        return weights / weights.sum(-1, keepdim=True)
