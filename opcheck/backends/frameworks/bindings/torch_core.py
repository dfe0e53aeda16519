"""Arithmetic, fills, Fourier transforms and a few others in torch."""

import operator
from typing import Any

import torch

from opcheck.backends.frameworks.framework import Function, OpBinding, promotion_table


def _promote(one: str, other: str) -> str:
    """torch's own statement of its rule, which its kernels must keep."""
    second = torch.get_default_dtype() if other == "float" else getattr(torch, other)
    return str(torch.promote_types(getattr(torch, one), second)).removeprefix("torch.")


def _arithmetic(name: str, with_scalar: Function, takes_complex: bool = True) -> OpBinding:
    table = promotion_table(_promote, true_division=name == "div")
    return OpBinding(
        getattr(torch, name),
        getattr(torch.Tensor, f"{name}_"),
        with_scalar=with_scalar,
        scalar_operands=("x", "y"),
        promotions={pair: to for pair, to in table.items() if takes_complex or "complex" not in to},
    )


def _matmul(x: Any, y: Any, transpose_x: bool = False, transpose_y: bool = False) -> Any:
    return torch.matmul(x.mT if transpose_x and x.ndim > 1 else x, y.mT if transpose_y and y.ndim > 1 else y)


def _fft_c2c(x: Any, axes: list[int], normalization: str, forward: bool) -> Any:
    return (torch.fft.fftn if forward else torch.fft.ifftn)(x, dim=axes, norm=normalization)


def _fft_r2c(x: Any, axes: list[int], normalization: str, forward: bool, onesided: bool) -> Any:
    if not onesided:
        return _fft_c2c(x, axes, normalization, forward)
    return (torch.fft.rfftn if forward else torch.fft.ihfftn)(x, dim=axes, norm=normalization)


def _fft_c2r(x: Any, axes: list[int], normalization: str, forward: bool, last_dim_size: int = 0) -> Any:
    lengths = [-1] * (len(axes) - 1) + [last_dim_size] if last_dim_size else None
    return (torch.fft.hfftn if forward else torch.fft.irfftn)(x, s=lengths, dim=axes, norm=normalization)


BINDINGS = {
    "minimum": OpBinding(torch.minimum),
    "maximum": OpBinding(torch.maximum),
    "add": _arithmetic("add", operator.add),
    "subtract": _arithmetic("sub", operator.sub),
    "multiply": _arithmetic("mul", operator.mul),
    "divide": _arithmetic("div", operator.truediv),
    "floor_divide": _arithmetic("floor_divide", operator.floordiv, takes_complex=False),
    "remainder": _arithmetic("remainder", operator.mod, takes_complex=False),
    "pow": _arithmetic("pow", operator.pow),
    "lerp": OpBinding(torch.lerp, torch.Tensor.lerp_, with_scalar=torch.lerp, scalar_operands=("weight",)),
    "fill": OpBinding(lambda x, value=0: torch.fill(x, value), lambda x, value=0: x.fill_(value)),
    "fill_diagonal": OpBinding(None, lambda x, value=0, wrap=False: x.fill_diagonal_(value, wrap), ("offset",)),
    "fill_diagonal_tensor": OpBinding(torch.diagonal_scatter),
    "matmul": OpBinding(_matmul),
    "sum": OpBinding(lambda x, axis=(), keepdim=False: torch.sum(x, axis, keepdim)),
    "softmax": OpBinding(lambda x, axis=-1: torch.softmax(x, axis)),
    "gather": OpBinding(lambda x, index, axis=0: torch.index_select(x, axis, index)),
    "topk": OpBinding(lambda x, k=1, axis=-1, **flags: tuple(torch.topk(x, k, axis, **flags))),
    "fft_c2c": OpBinding(_fft_c2c),
    "fft_r2c": OpBinding(_fft_r2c),
    "fft_c2r": OpBinding(_fft_c2r),
}
