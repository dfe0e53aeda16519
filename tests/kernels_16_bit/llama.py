"""Layers as model code writes them: torch's ops in the model's dtype, with float32 only where it is known to matter."""

import torch

import opcheck

FRAMEWORK = "torch"


def rms_norm(x, weight, epsilon):
    wide = x.float()
    normalised = (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + epsilon)).to(x.dtype)
    return normalised if weight is None else weight * normalised


@opcheck.kernel(range={"weight": (-256, 256)})  # a product that is stored in float16 overflows beyond
def layer_norm(x, weight, bias, epsilon):
    out = torch.nn.functional.layer_norm(x.float(), x.shape[-1:], eps=epsilon).to(x.dtype)
    out = out if weight is None else weight * out
    return out if bias is None else out + bias


def softmax(x, axis):
    return torch.softmax(x, axis, dtype=torch.float32).to(x.dtype)


def cross_entropy(logits, label, ignore_index, reduction):
    loss = torch.nn.functional.cross_entropy(logits.float(), label, ignore_index=ignore_index, reduction=reduction)
    return loss.to(logits.dtype)


@opcheck.kernel(range=(-16, 16))  # scores that are stored in float16 overflow beyond
def attention(q, k, v, mask, causal, scale, enable_gqa):
    k, v = (one.repeat_interleave(q.shape[1] // max(k.shape[1], 1), 1) for one in (k, v))
    scores = q @ k.mT * scale
    if mask is not None:
        scores = scores.masked_fill(~mask, -torch.inf)
    if causal:
        scores = scores.masked_fill(~torch.ones(scores.shape[2:], dtype=torch.bool).tril(), -torch.inf)
    return torch.softmax(scores, -1, dtype=torch.float32).to(q.dtype) @ v


def swiglu(x, y):
    return torch.nn.functional.silu(x) * y
