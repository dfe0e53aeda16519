"""The linalg extension. The standard asks for whole Hermitian matrices, where the ops read one triangle."""

from typing import Any


def _whole(xp: Any, x: Any, upper: bool) -> Any:
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        return x  # for the function to refuse
    half, rest = (xp.triu(x), xp.triu(x, k=1)) if upper else (xp.tril(x), xp.tril(x, k=-1))
    return half + xp.conj(xp.matrix_transpose(rest))


def cholesky(xp: Any, x: Any, upper: bool) -> Any:
    return xp.linalg.cholesky(_whole(xp, x, upper), upper=upper)


def eigh(xp: Any, x: Any, triangle: str) -> Any:
    return xp.linalg.eigh(_whole(xp, x, _is_upper(triangle)))


def eigvalsh(xp: Any, x: Any, triangle: str) -> Any:
    return xp.linalg.eigvalsh(_whole(xp, x, _is_upper(triangle)))


def _is_upper(triangle: str) -> bool:
    return bool(("L", "U").index(triangle))


def matrix_norm(xp: Any, x: Any, order: str, keepdim: bool) -> Any:
    named = order if order in ("fro", "nuc") else float(order) if "inf" in order else int(order)
    return xp.linalg.matrix_norm(x, keepdims=keepdim, ord=named)
