"""Linear algebra."""

from typing import Any


def slogdet(paddle: Any, x: Any) -> Any:
    """Paddle stacks the two results, so for complex input both are complex."""
    both = paddle.linalg.slogdet(x)
    return both[0].clone(), both[1].real() if x.is_complex() else both[1]


def pinv(paddle: Any, x: Any, rtol: float) -> Any:
    """Its own default is 1e-15 in every dtype."""
    return paddle.linalg.pinv(x, max(x.shape[-2:]) * paddle.finfo(x.dtype).eps if rtol == -1 else rtol)


def matrix_rank(paddle: Any, x: Any, atol: float, rtol: float) -> Any:
    return paddle.linalg.matrix_rank(x, **({"atol": atol} if atol else {}), **({} if rtol == -1 else {"rtol": rtol}))


def matrix_norm(paddle: Any, x: Any, order: str, keepdim: bool) -> Any:
    named = order if order in ("fro", "nuc") else float(order) if "inf" in order else int(order)
    return paddle.linalg.matrix_norm(x, named, keepdim=keepdim)
