"""Kernels in torch for the low-precision ops that no framework has, written as serving stacks write them."""

import torch
from torch.nn.functional import pad

FRAMEWORK = "torch"


def _blocks(x, rows, size):
    """[..., row blocks, rows, column blocks, size], filled with zeros."""
    x = pad(x, (0, -x.shape[-1] % size, 0, -x.shape[-2] % rows))
    return x.unflatten(-1, (x.shape[-1] // size, size)).unflatten(-3, (x.shape[-2] // rows, rows))


def _spread(scale, size, length, dim=-1):
    return scale.repeat_interleave(size, dim).narrow(dim, 0, length)


def _dtype(name):
    if name == "float4_e2m1fn":
        raise NotImplementedError
    return getattr(torch, name)


def quantize_absmax(x, dtype, block_size, block_rows, epsilon):
    if not x.numel():
        raise NotImplementedError
    matrix, kind = torch.atleast_2d(x).float(), _dtype(dtype)
    rows, size = block_rows or matrix.shape[-2], block_size or matrix.shape[-1]
    top = 127 if dtype == "int8" else torch.finfo(kind).max
    scale = _blocks(matrix, rows, size).abs().amax((-3, -1)).clamp(min=epsilon) * (1 / top)
    each = _spread(_spread(scale, size, matrix.shape[-1]), rows, matrix.shape[-2], -2)
    out = torch.where(each > 0, matrix * each.reciprocal(), 0).clamp(-top, top)
    return (out.round() if dtype == "int8" else out).to(kind).view(x.shape), scale[0] if x.dim() == 1 else scale


def quantize_mx(x, dtype, block_size, scale_rounding):
    kind = _dtype(dtype)
    top = torch.finfo(kind).max
    absmax = _blocks(x.float()[..., None, :], 1, block_size).abs().amax(-1)[..., 0, 0, :]
    if scale_rounding == "floor":
        exponent = (absmax.view(torch.int32) >> 23) - {448: 8, 57344: 15}[top]
    else:
        fraction, power = torch.frexp(absmax.double() / top)
        exponent = power + 127 - (fraction == 0.5).int()
    scale = torch.where(absmax.isnan(), 255, exponent.clamp(0, 254)).to(torch.uint8).view(torch.float8_e8m0fnu)
    return (x.float() / _spread(scale.float(), block_size, x.shape[-1])).clamp(-top, top).to(kind), scale


def scaled_mm(x, y, x_scale, y_scale, bias, dtype, block_size):
    x, y = x.float(), y.float()
    if block_size:
        out, columns = x.new_zeros(len(x), y.shape[1]), _spread(y_scale, block_size, y.shape[1])
        for block, start in enumerate(range(0, len(y), block_size)):
            part = slice(start, start + block_size)
            out += x[:, part] @ y[part] * x_scale[:, block, None] * columns[block]
    else:
        out = x @ y * x_scale * y_scale
    return out.to(_dtype(dtype)) if bias is None else out.to(_dtype(dtype)) + bias


def scaled_int8_mm(x, y, x_scale, y_scale, bias, x_zero_point, dtype):
    total = x.long() @ y.long()
    if x_zero_point is not None:
        total = total - x_zero_point * y.long().sum(0)
    return (total.float() * x_scale * y_scale + (0 if bias is None else bias.float())).to(_dtype(dtype))


def _with_narrow_weights(x, steps, scale, offset, group_size):
    """The weights are dequantised in x's dtype, as for tensor cores."""
    weights = steps.to(x.dtype) * _spread(scale, group_size, x.shape[1])
    weights = weights if offset is None else weights + _spread(offset, group_size, x.shape[1])
    return (x.float() @ weights.float().t()).to(x.dtype)


def int8_weight_matmul(x, weight, scale, zero_point, group_size):
    if not group_size:
        steps = weight.float() - (0 if zero_point is None else zero_point[:, None])
        return (x.float() @ steps.t() * scale).to(x.dtype)
    steps = weight.int() - (0 if zero_point is None else _spread(zero_point, group_size, x.shape[1]))
    return _with_narrow_weights(x, steps, scale, None, group_size)


def int4_weight_matmul(x, weight, scale, zero_point, offset, group_size):
    codes = torch.stack([weight & 15, weight >> 4], -1).flatten(1).int()
    steps = codes - (8 if zero_point is None else _spread(zero_point, group_size, x.shape[1]))
    return _with_narrow_weights(x, steps, scale, offset, group_size)
