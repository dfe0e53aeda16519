"""An rms_norm as training libraries write it: the backward uses a saved statistic and overwrites its upstream."""

import torch

import opcheck

FRAMEWORK = "torch"


class RMSNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weight, epsilon):
        inv_var = torch.rsqrt(x.float().square().mean(-1, keepdim=True) + epsilon)
        ctx.save_for_backward(x, weight, inv_var)
        return (x * inv_var * (1 if weight is None else weight)).to(x.dtype)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx, out_grad):
        x, weight, inv_var = ctx.saved_tensors
        normalised = x * inv_var
        weight_grad = None if weight is None else (out_grad * normalised).sum_to_size(weight.shape)
        weighted = out_grad.float() * (1 if weight is None else weight)
        out_grad.copy_(inv_var * (weighted - normalised * (weighted * normalised).mean(-1, keepdim=True)))
        return out_grad, weight_grad, None


rms_norm = opcheck.kernel(dtypes={"x": ["bfloat16", "float32"], "weight": "float32"}, overwrites="out_grad")(RMSNorm)
