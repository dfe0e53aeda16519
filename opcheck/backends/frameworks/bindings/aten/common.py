"""Elementwise ops, transforms, copies and the basic layers."""

from typing import Any

Ints = tuple[int, ...]
Arguments = dict[str, Any]


def softsign(torch: Any, x: Any) -> Any:
    return torch.nn.functional.softsign(x)


def gammaincc(torch: Any, x: Any, y: Any) -> Any:
    """torch refuses the whole backward pass if it is asked for the gradient of x, which the spec leaves open."""
    return torch.special.gammaincc(x.detach(), y)


def clamp_without_bounds(torch: Any, x: Any, out: Any = None) -> Any:
    return torch.clamp(x, -torch.inf if x.is_floating_point() else torch.iinfo(x.dtype).min, out=out)


def clamp_without_bounds_(torch: Any, x: Any) -> Any:
    return clamp_without_bounds(torch, x, out=x)


def atan2_into(torch: Any, x: Any, y: Any) -> Any:
    if x.requires_grad or y.requires_grad or torch.autograd.forward_ad._current_level >= 0:
        raise NotImplementedError("a call with `out` has no derivative")
    return torch.atan2(x, y, out=x.new_empty(0))


def fill_from_tensor(torch: Any, x: Any, value: complex) -> Any:
    return torch.ops.aten.fill.Tensor(x, x.new_full((), value))


def fill_from_tensor_(torch: Any, x: Any, value: complex) -> Any:
    return x.fill_(x.new_full((), value))


def fill_from_tensor_inverse(name: str, seen: Arguments) -> Arguments:
    return {"x": seen["self"], "value": seen["value"].item()}


def _even_sections(length: int, size: int) -> list[int]:
    return [min(size, length - start) for start in range(0, length, size)]


def split_evenly(torch: Any, x: Any, sections: Ints, axis: int) -> Any:
    if not sections[0] or list(sections) != _even_sections(x.shape[axis], sections[0]):
        raise NotImplementedError("only the last piece may be shorter")
    return torch.ops.aten.split.Tensor(x, sections[0], axis)


def split_evenly_inverse(name: str, seen: Arguments) -> Arguments:
    x, axis = seen["self"], seen["dim"]
    return {"x": x, "sections": _even_sections(x.shape[axis], seen["split_size"]), "axis": axis}


def matmul(torch: Any, x: Any, y: Any, transpose_x: bool, transpose_y: bool) -> Any:
    return torch.matmul(x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y)


def fft_c2c(torch: Any, x: Any, axes: Ints, normalization: str, forward: bool) -> Any:
    return (torch.fft.fftn if forward else torch.fft.ifftn)(x, dim=axes, norm=normalization)


def fft_r2c(torch: Any, x: Any, axes: Ints, normalization: str, forward: bool, onesided: bool) -> Any:
    if not onesided:
        return fft_c2c(torch, x, axes, normalization, forward)
    return (torch.fft.rfftn if forward else torch.fft.ihfftn)(x, dim=axes, norm=normalization)


def fft_c2r(torch: Any, x: Any, axes: Ints, normalization: str, forward: bool, last_dim_size: int) -> Any:
    lengths = [-1] * (len(axes) - 1) + [last_dim_size] if last_dim_size else None
    return (torch.fft.hfftn if forward else torch.fft.irfftn)(x, s=lengths, dim=axes, norm=normalization)


def _fft_inverse(name: str, seen: Arguments) -> Arguments:
    """ATen's normalization is 0, 1 or 2 for a division by 1, by the root of the length, or by the length."""
    forward = seen.get("forward", "r2c" in name)
    normalization = ("backward", "ortho", "forward")[seen["normalization"] if forward else 2 - seen["normalization"]]
    more: Arguments = {key: seen[key] for key in ("onesided", "last_dim_size") if key in seen}
    return {"x": seen["self"], "axes": seen["dim"], "normalization": normalization, "forward": forward, **more}


fft_c2c_inverse = fft_r2c_inverse = fft_c2r_inverse = _fft_inverse


def slice_each(torch: Any, x: Any, axes: Ints, starts: Ints, ends: Ints) -> Any:
    for axis, start, end in zip(axes, starts, ends, strict=True):
        x = torch.ops.aten.slice(x, axis, start, end)
    return x


def unsqueeze_each(torch: Any, x: Any, axis: Ints) -> Any:
    for one in axis:
        x = torch.unsqueeze(x, one)
    return x


def swap_axes(torch: Any, x: Any, perm: Ints) -> Any:
    moved = [axis for axis, source in enumerate(perm) if source % x.ndim != axis]
    if len(moved) != 2:
        raise NotImplementedError("transpose swaps two axes")
    return torch.transpose(x, *moved)


def swap_axes_inverse(name: str, seen: Arguments) -> Arguments:
    perm, one, other = list(range(seen["self"].ndim)), seen["dim0"], seen["dim1"]
    perm[one], perm[other] = perm[other], perm[one]
    return {"x": seen["self"], "perm": perm}


def gather_nd(torch: Any, x: Any, index: Any) -> Any:
    return torch.ops.aten.index(x, index.unbind(-1))


def prod(torch: Any, x: Any, axis: Ints, keepdim: bool) -> Any:
    """torch.prod takes one axis or all, so several are joined first."""
    out = torch.prod(x.movedim(list(axis), list(range(len(axis)))).flatten(0, len(axis) - 1), 0) if axis else x.prod()
    for place in sorted(one % x.ndim for one in axis or range(x.ndim)) if keepdim else ():
        out = out.unsqueeze(place)
    return out


def batch_norm(torch: Any, x: Any, mean: Any, var: Any, weight: Any, bias: Any, training: bool, eps: float) -> Any:
    """Training updates the running statistics, so it gets copies."""
    running = mean.detach().clone(), var.detach().clone()
    return torch.nn.functional.batch_norm(x, *running, weight, bias, training, eps=eps)


def rotary_embedding(torch: Any, x: Any, cos: Any, sin: Any, interleaved: bool) -> Any:
    if x.requires_grad or cos.requires_grad or sin.requires_grad:
        raise NotImplementedError("the op has no backward")
    tables = (table.expand(x.shape[0], *table.shape) for table in (cos, sin))
    return torch.onnx.ops.rotary_embedding(x, *tables, interleaved=interleaved)
