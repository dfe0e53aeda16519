"""Products, and reductions that torch has as several calls."""

from typing import Any

Ints = tuple[int, ...]


def addmm_transposed(
    torch: Any, addend: Any, x: Any, y: Any, beta: complex, alpha: complex, transpose_x: bool, transpose_y: bool
) -> Any:
    return torch.addmm(addend, x.t() if transpose_x else x, y.t() if transpose_y else y, beta=beta, alpha=alpha)


def contiguous_pdist(torch: Any, x: Any, p: float) -> Any:
    """The kernel takes only dense rows, which `pdist` sees to."""
    return torch.ops.aten._pdist_forward(x.contiguous(), p)


def contiguous_pdist_inverse(name: str, seen: dict[str, Any]) -> dict[str, Any]:
    return {"x": seen["self"], "p": seen["p"]}


def trace(torch: Any, x: Any, offset: int, axis1: int, axis2: int) -> Any:
    return torch.diagonal(x, offset, axis1, axis2).sum(-1)


def log_sum(torch: Any, x: Any, axis: Ints, keepdim: bool) -> Any:
    return x.sum(axis, keepdim, dtype=torch.promote_types(x.dtype, torch.float32)).log().to(x.dtype)


def sum_of_squares(torch: Any, x: Any, axis: Ints, keepdim: bool) -> Any:
    wide = x.float() if x.element_size() == 2 else x
    return (wide * wide).sum(axis, keepdim).to(x.dtype)
