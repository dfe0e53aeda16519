"""Linear algebra whose arguments ATen spells in several ways."""

from typing import Any

Arguments = dict[str, Any]


def _forward_only(torch: Any, x: Any) -> Any:
    if x.requires_grad or torch.autograd.forward_ad.unpack_dual(x).tangent is not None:
        raise NotImplementedError("without the vectors, the call has no derivative")
    return x


def svd_without_vectors(torch: Any, x: Any) -> Any:
    return torch.ops.aten._linalg_svd(_forward_only(torch, x), False, False)


def svd_without_vectors_inverse(name: str, seen: Arguments) -> Arguments | None:
    return None if seen["compute_uv"] else {"x": seen["A"]}


def eigh_without_vectors(torch: Any, x: Any, triangle: str) -> Any:
    return torch.ops.aten._linalg_eigh(_forward_only(torch, x), triangle, False)


def eigh_without_vectors_inverse(name: str, seen: Arguments) -> Arguments | None:
    return None if seen["compute_v"] else {"x": seen["A"], "UPLO": seen["UPLO"]}


def pinv(torch: Any, x: Any, atol: float, rtol: float) -> Any:
    return torch.linalg.pinv(x, atol=atol, rtol=None if rtol == -1 else rtol)


def pinv_inverse(name: str, seen: Arguments) -> Arguments | None:
    """A tolerance may be a tensor, with a value for each matrix."""
    given = {key: seen[key] for key in ("atol", "rtol") if seen.get(key) is not None}
    if seen["hermitian"] or any(getattr(value, "ndim", 0) for value in given.values()):
        return None
    return {"x": seen["self"], **{key: float(value) for key, value in given.items()}}


def matrix_norm(torch: Any, x: Any, order: str, keepdim: bool) -> Any:
    return torch.linalg.matrix_norm(x, order if order in ("fro", "nuc") else float(order), keepdim=keepdim)


def matrix_norm_inverse(name: str, seen: Arguments) -> Arguments | None:
    x, order = seen["self"], seen["ord"]
    if seen.get("dtype") or x.ndim < 2 or [axis % x.ndim - x.ndim for axis in seen["dim"]] != [-2, -1]:
        return None
    return {"x": x, "ord": order if isinstance(order, str) else f"{order:g}", "keepdim": seen["keepdim"]}
