"""Linear algebra."""

from typing import Any


def _broadcast(jax: Any, *matrices: Any) -> list[Any]:
    """The primitives take equal leading axes."""
    batch = jax.numpy.broadcast_shapes(*(one.shape[:-2] for one in matrices))
    return [jax.numpy.broadcast_to(one, batch + one.shape[-2:]) for one in matrices]


def triangular_solve(jax: Any, x: Any, y: Any, upper: bool, transpose: bool, unitriangular: bool) -> Any:
    options = {"lower": not upper, "transpose_a": transpose, "unit_diagonal": unitriangular}
    return jax.lax.linalg.triangular_solve(*_broadcast(jax, x, y), left_side=True, **options)


def cholesky(jax: Any, x: Any, upper: bool) -> Any:
    """JAX reads the lower triangle, whichever factor it returns."""
    return jax.numpy.linalg.cholesky(x.mT.conj() if upper else x, upper=upper, symmetrize_input=False)


def cholesky_solve(jax: Any, x: Any, y: Any, upper: bool) -> Any:
    factor, right = _broadcast(jax, y, x)
    return jax.scipy.linalg.cho_solve((factor, not upper), right)


def lu(jax: Any, x: Any) -> Any:
    """JAX counts rows from 0."""
    out, pivots, _ = jax.lax.linalg.lu(x)
    return out, pivots + 1


def pinv(jax: Any, x: Any, rtol: float) -> Any:
    """Its own default is ten times the standard's."""
    return jax.numpy.linalg.pinv(x, max(x.shape[-2:]) * jax.numpy.finfo(x.dtype).eps if rtol == -1 else rtol)


def matrix_norm(jax: Any, x: Any, order: str, keepdim: bool) -> Any:
    return jax.numpy.linalg.matrix_norm(x, keepdims=keepdim, ord=order if order in ("fro", "nuc") else float(order))
