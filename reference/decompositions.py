"""Factorisations, and what follows from singular values. docs/linear-algebra.md gives the bounds.

Vectors that are unique only up to sign or phase get one that changes smoothly with the input, so that they can be
differentiated.
"""

from typing import Any

import numpy as np
from opcheck.reference.matrices import (
    Array,
    Residuals,
    adjoint,
    backward_error,
    condition,
    diagonal,
    double,
    gaps,
    growth,
    hermitian,
    identity,
    norm,
    singular_values,
)

_RESOLVED = 8  # times the backward error: a gap under this leaves a vector open


def _phases(vectors: Array) -> Array:
    """For each column, the factor that makes its product with a fixed, irregular vector positive."""
    products = (np.cos(np.arange(1, vectors.shape[-2] + 1) ** 2) @ vectors)[..., None, :]
    return np.where(products == 0, 1, np.sign(products).conj())


def _orthonormal(output: str, name: str, columns: Array, x: Array, eps: float) -> Residuals:
    yield output, name, abs(adjoint(columns) @ columns - identity(columns)), backward_error(x, eps)


def _ordered(output: str, ascending: Array, word: str) -> Residuals:
    yield output, f"a step against the {word} order of {output}", np.maximum(-np.diff(ascending, axis=-1), 0), 0


def _padded(by_vector: Array, count: int, value: Any) -> Array:
    """With a value for the vectors that only complete a basis."""
    more = np.full((*by_vector.shape[:-1], count - by_vector.shape[-1]), value)
    return np.concatenate([by_vector, more], -1)


def qr(x: Array, mode: str) -> Any:
    q, r = np.linalg.qr(x, "complete" if mode == "complete" else "reduced")
    signs = _padded(np.where(diagonal(r).real < 0, -1, 1), q.shape[-1], 1)
    return q * signs[..., None, :], r * signs[..., None]


def _of_leading_columns(x: Array) -> Array:
    """The condition number of the columns that determine Q, once each has the length 1."""
    leading = x[..., : min(x.shape[-2:])]
    lengths = norm(leading, -2)
    return condition(leading / np.where(lengths > 0, lengths, 1))


def q_scale(x: Array) -> Any:
    return 2 * growth(x) * _of_leading_columns(x)


def r_scale(x: Array) -> Any:
    return q_scale(x) * norm(x, -2)


def r_unjudged(x: Array, eps: float) -> Any:
    return ~(_RESOLVED * backward_error(x, eps) * _of_leading_columns(x) < 1)


def q_unjudged(x: Array, q: Array, eps: float) -> Any:
    return r_unjudged(x, eps) | (np.arange(q.shape[-1]) >= x.shape[-1])


def qr_residuals(x: Array, q: Array, r: Array, eps: float, smallest_normal: float) -> Residuals:
    bound = backward_error(x, eps) * (norm(x, -2) + smallest_normal / eps)
    yield "r", "r below its diagonal", abs(np.tril(r, -1)), 0
    yield "r", "the imaginary part of r's diagonal", abs(diagonal(r).imag), bound[..., 0, : min(r.shape[-2:])]
    yield from _orthonormal("q", "q^H @ q - I", q, x, eps)
    yield "r", "the norm of a column of q @ r - x", norm(q @ r - x, -2), bound


def qr_terms(x: Array) -> Any:
    """A backward kernel multiplies by R and solves with it."""
    values = singular_values(x[..., : min(x.shape[-2:])])
    return 16 * growth(x) * (1 + norm(x)) * values[..., :1, None] / values[..., -1:, None] ** 2


def svd(x: Array, full_matrices: bool) -> Any:
    u, s, vh = np.linalg.svd(x, full_matrices)
    phases = _phases(u)[..., 0, : s.shape[-1]]
    return u * _padded(phases, u.shape[-1], 1)[..., None, :], s, vh * _padded(phases, vh.shape[-2], 1).conj()[..., None]


def svdvals(x: Array) -> Any:
    return np.linalg.svd(x, compute_uv=False)


def _of_values(x: Array, values: Array) -> Any:
    """Weyl: no value moves by more than the norm of the backward error."""
    return growth(x) * abs(values).max(-1, keepdims=True, initial=0)


def singular_scale(x: Array, s: Array) -> Any:
    return _of_values(x, s)


def _of_singular_vectors(x: Array, s: Array) -> Array:
    """Wedin: the backward error over the gap. Beside 0 a pair of vectors may also lose its common sign."""
    return np.asarray(_of_values(x, s) / np.minimum(gaps(s), abs(s)))


def u_scale(x: Array, u: Array, s: Array) -> Any:
    return _padded(_of_singular_vectors(x, s), u.shape[-1], np.inf)[..., None, :]


def vh_scale(x: Array, s: Array, vh: Array) -> Any:
    return _padded(_of_singular_vectors(x, s), vh.shape[-2], np.inf)[..., None]


def _is_unresolved(scale: Any, eps: float) -> Any:
    return ~(_RESOLVED * 16 * eps * scale < 1)


def u_unjudged(x: Array, u: Array, s: Array, eps: float) -> Any:
    return _is_unresolved(u_scale(x, u, s), eps)


def vh_unjudged(x: Array, s: Array, vh: Array, eps: float) -> Any:
    return _is_unresolved(vh_scale(x, s, vh), eps)


def svdvals_residuals(s: Array) -> Residuals:
    yield "s", "the negative part of s", np.maximum(-s, 0), 0
    yield from _ordered("s", -s, "descending")


def svd_residuals(x: Array, u: Array, s: Array, vh: Array, eps: float, smallest_normal: float) -> Residuals:
    count = s.shape[-1]
    yield from svdvals_residuals(s)
    yield from _orthonormal("u", "u^H @ u - I", u, x, eps)
    yield from _orthonormal("vh", "vh @ vh^H - I", adjoint(vh), x, eps)
    residual = norm((u[..., :count] * s[..., None, :]) @ vh[..., :count, :] - x)
    yield "u", "the norm of u @ diag(s) @ vh - x", residual, backward_error(x, eps) * (norm(x) + smallest_normal / eps)


def svdvals_singular(x: Array, s: Array, eps: float) -> Any:
    """Values that meet, or reach 0, have a kink."""
    return _is_unresolved(_of_singular_vectors(x, s), eps)


def _worst(by_vector: Array) -> Array:
    return np.asarray(by_vector.max(-1, initial=0)[..., None, None])


def svdvals_terms(x: Array, s: Array) -> Any:
    """The gradient is made of the vectors, and has their error."""
    return 32 * _worst(_of_singular_vectors(x, s))


def svd_terms(x: Array, s: Array) -> Any:
    """The vectors' own gradients are divided by the gaps."""
    return svdvals_terms(x, s) * (1 + _worst(1 / np.minimum(gaps(s), s)))


def eigh(x: Array, UPLO: str) -> Any:
    values, vectors = np.linalg.eigh(hermitian(x, UPLO == "U"))
    return values, vectors * _phases(vectors)


def eigvalsh(x: Array, UPLO: str) -> Any:
    return np.linalg.eigvalsh(hermitian(x, UPLO == "U"))


def eigenvalue_scale(x: Array, eigenvalues: Array) -> Any:
    return _of_values(x, eigenvalues)


def eigenvector_scale(x: Array, eigenvalues: Array) -> Any:
    """Davis and Kahan: the backward error over the gap."""
    return (growth(x) + _of_values(x, eigenvalues) / gaps(eigenvalues))[..., None, :]


def eigenvector_unjudged(x: Array, eigenvalues: Array, eps: float) -> Any:
    return _is_unresolved(eigenvector_scale(x, eigenvalues), eps)


def eigvalsh_residuals(eigenvalues: Array) -> Residuals:
    return _ordered("eigenvalues", eigenvalues, "ascending")


def eigh_residuals(
    x: Array, UPLO: str, eigenvalues: Array, eigenvectors: Array, eps: float, smallest_normal: float
) -> Residuals:
    matrix = hermitian(x, UPLO == "U")
    yield from eigvalsh_residuals(eigenvalues)
    yield from _orthonormal("eigenvectors", "V^H @ V - I", eigenvectors, x, eps)
    residual = norm(matrix @ eigenvectors - eigenvectors * eigenvalues[..., None, :])
    bound = backward_error(x, eps) * (norm(matrix) + smallest_normal / eps)
    yield "eigenvectors", "the norm of x @ V - V @ diag(eigenvalues)", residual, bound


def eigvalsh_terms(x: Array, eigenvalues: Array) -> Any:
    return 32 * _worst(eigenvector_scale(x, eigenvalues)[..., 0, :])


def eigh_terms(x: Array, eigenvalues: Array) -> Any:
    return eigvalsh_terms(x, eigenvalues) * (1 + _worst(1 / gaps(eigenvalues)))


def lu(x: Array) -> Any:
    """Gaussian elimination with partial pivoting. A column of zeros is left as it is."""
    (rows, columns), count = x.shape[-2:], min(x.shape[-2:])
    work = np.array(x).reshape(int(np.prod(x.shape[:-2])), rows, columns)
    each, pivots = np.arange(len(work)), np.zeros((len(work), count), np.int32)
    for step in range(count):
        pivots[:, step] = chosen = step + abs(work[:, step:, step]).argmax(-1)
        work[each, step], work[each, chosen] = work[each, chosen], work[each, step]
        pivot = work[:, step, step, None]
        work[:, step + 1 :, step] /= np.where(pivot == 0, 1, pivot)
        work[:, step + 1 :, step + 1 :] -= work[:, step + 1 :, step, None] * work[:, None, step, step + 1 :]
    return work.reshape(x.shape), pivots.reshape(*x.shape[:-2], count) + 1


def _unpacked(out: Array) -> tuple[Array, Array]:
    count = min(out.shape[-2:])
    return np.tril(out[..., :count], -1) + np.eye(out.shape[-2], count), np.triu(out[..., :count, :])


def _of_factors(x: Array, out: Array) -> Array:
    """A change E of the matrix changes L by L tril(L^-1 E U^-1), and U by triu(L^-1 E U^-1) U."""
    lower, upper = _unpacked(double(out))
    count = lower.shape[-1]
    if not count:
        return np.zeros((*x.shape[:-2], 1, 1))
    least = [singular_values(factor[..., :count, :count])[..., -1:, None] for factor in (lower, upper)]
    return np.asarray(growth(x[..., :count, :count]) * norm(x) / least[0] / least[1])


def lu_scale(x: Array, out: Array) -> Any:
    lower, upper = _unpacked(out)
    is_lower = np.tri(x.shape[-2], x.shape[-1], -1, dtype=bool)
    return _of_factors(x, out) * np.where(is_lower, norm(lower, -1), norm(upper, -2))


def lu_unjudged(x: Array, out: Array, eps: float) -> Any:
    """Where another row could have been a pivot. LAPACK measures a complex one by |real| + |imag|."""
    lower, upper = _unpacked(out)
    pivots, rivals = diagonal(upper)[..., None, :], np.tril(lower, -1)

    def size(values: Array) -> Any:
        return abs(values.real) + abs(values.imag)

    shares = np.maximum(abs(rivals), size(rivals * pivots) / size(pivots)).max((-2, -1), keepdims=True, initial=0)
    return ~(shares + 2 * 16 * eps * _of_factors(x, out) < 1)


def pivots_unjudged(x: Array, out: Array, eps: float) -> Any:
    return lu_unjudged(x, out, eps)[..., 0]


def lu_residuals(x: Array, out: Array, pivots: Array, eps: float, smallest_normal: float) -> Residuals:
    rows, steps = x.shape[-2], np.arange(pivots.shape[-1])
    chosen = np.clip(pivots.astype(np.int64) - 1, steps, rows - 1)
    yield "pivots", "a pivot's distance from the rows that remain, counted from 1,", abs(pivots - 1 - chosen), 0
    lower, upper = _unpacked(out)
    limit = (2**0.5 if np.iscomplexobj(x) else 1) * (1 + 4 * eps)
    yield "out", "the excess of a multiplier's size over that of partial pivoting", np.maximum(abs(lower) - limit, 0), 0
    order = np.broadcast_to(np.arange(rows), x.shape[:-1]).copy()
    for step in steps:
        other = chosen[..., step, None]
        here, there = order[..., step, None].copy(), np.take_along_axis(order, other, -1)
        np.put_along_axis(order, other, here, -1)
        order[..., step, None] = there
    residual = norm(lower @ upper - np.take_along_axis(x, order[..., None], -2))
    # Partial pivoting bounds the error by |L| |U|, which is seldom much larger than x. No sum is longer than U is high.
    terms = np.maximum(norm(x), norm(upper)) + smallest_normal / eps
    yield "out", "the norm of L @ U - P @ x", residual, backward_error(upper[..., : len(steps)], eps) * terms


def lu_terms(x: Array, out: Array) -> Any:
    lower, upper = _unpacked(out)
    return 16 * _of_factors(x, out) ** 2 / norm(x) * (norm(lower) + norm(upper))


def _cutoff(x: Array, values: Array, atol: float, rtol: float, eps: float) -> Any:
    """Singular values up to this count as 0. A negative rtol stands for the default, which yields to an atol."""
    share = rtol if rtol >= 0 else 0 if atol > 0 else max(x.shape[-2:]) * eps
    return np.maximum(atol, share * values[..., :1])


def _eps(dtype: str) -> float:
    return float(np.finfo(dtype).eps)


def matrix_rank(x: Array, atol: float, rtol: float, dtype_under_test: str) -> Any:
    values = singular_values(x)
    return (values > _cutoff(x, values, atol, rtol, _eps(dtype_under_test))).sum(-1)


def _ranks(x: Array, atol: float, rtol: float, eps: float) -> tuple[Array, Array]:
    """The least and the greatest rank of the matrices within the backward error."""
    values = singular_values(x)
    cutoff, error = _cutoff(x, values, atol, rtol, eps), backward_error(x, eps) * values[..., :1]
    return (values - error > cutoff).sum(-1), (values + error > cutoff).sum(-1)


def rank_unjudged(x: Array, atol: float, rtol: float, eps: float) -> Any:
    return np.not_equal(*_ranks(x, atol, rtol, eps))


def rank_residuals(x: Array, atol: float, rtol: float, out: Array, eps: float) -> Residuals:
    name = "the distance from the ranks that a backward error allows"
    yield "out", name, abs(out - np.clip(out, *_ranks(x, atol, rtol, eps))), 0


def pinv(x: Array, atol: float, rtol: float, dtype_under_test: str) -> Any:
    u, s, vh = np.linalg.svd(x, full_matrices=False)
    is_kept = s > _cutoff(x, s, atol, rtol, _eps(dtype_under_test))
    return adjoint(vh) @ (adjoint(u) / np.where(is_kept, s, np.inf)[..., None])


def pinv_scale(x: Array, atol: float, rtol: float, eps: float) -> Any:
    """Wedin: the vectors that are kept turn by the backward error over their gap to those that are dropped."""
    values = singular_values(x)
    is_kept = values > _cutoff(x, values, atol, rtol, eps)
    least = values.min(-1, where=is_kept, initial=np.inf)
    gap = least - values.max(-1, where=~is_kept, initial=0)
    return (2 * _of_values(x, values)[..., 0] / gap / least)[..., None, None]


def pinv_unjudged(x: Array, atol: float, rtol: float, eps: float) -> Any:
    return rank_unjudged(x, atol, rtol, eps)[..., None, None]


def pinv_singular(x: Array, atol: float, rtol: float, eps: float) -> Any:
    """The pseudo-inverse jumps at a matrix of lower rank, and the cutoff only moves the jump."""
    return _ranks(x, atol, rtol, eps)[0] < min(x.shape[-2:])


def pinv_terms(x: Array, out: Array) -> Any:
    return 32 * growth(x) * condition(x) * norm(out) ** 2


_BY_SINGULAR_VALUES = ("2", "-2", "nuc")


def _candidates(x: Array, ord: str) -> Array:
    """The numbers of which the norm is the largest, the smallest or the sum."""
    if ord in _BY_SINGULAR_VALUES:
        return np.asarray(np.linalg.svd(x, compute_uv=False))
    return norm(x)[..., 0] if ord == "fro" else np.asarray(abs(x).sum(-1 if "inf" in ord else -2))


def matrix_norm(x: Array, ord: str, keepdim: bool) -> Any:
    values = _candidates(x, ord)
    out = values.sum(-1) if ord == "nuc" else values.min(-1) if ord[0] == "-" else values.max(-1, initial=0)
    return out[..., None, None] if keepdim else out


def matrix_norm_scale(x: Array, ord: str, out: Array) -> Any:
    if ord not in _BY_SINGULAR_VALUES:
        return out
    values = singular_values(x)
    return (_of_values(x, values) * (np.sqrt(values.shape[-1]) if ord == "nuc" else 1)).reshape(out.shape) + out


def matrix_norm_unjudged(x: Array, ord: str, out: Array) -> Any:
    """Where infinity meets NaN: hypot gives infinity there, and a sum of squares NaN."""
    return ord == "fro" and (np.isinf(x).any((-2, -1)) & np.isnan(x).any((-2, -1))).reshape(out.shape)


def _lead(x: Array, ord: str) -> Any:
    """How far the candidate that is chosen lies from the next, and from 0, as a share of the largest."""
    values = np.sort(_candidates(double(x), ord), -1)
    distances = values if ord == "nuc" else np.minimum(gaps(values), values)
    return distances[..., 0 if ord[0] == "-" or ord == "nuc" else -1] / values[..., -1]


def matrix_norm_singular(x: Array, ord: str, eps: float) -> Any:
    """Two candidates are tied, or one is 0."""
    return x.size == 0 or ~(_lead(x, ord) > 2 * eps + _RESOLVED * backward_error(x, min(eps, 2**-23)))


def matrix_norm_terms(x: Array, ord: str) -> Any:
    return (32 * growth(x) / _lead(x, ord))[..., None, None] if ord in _BY_SINGULAR_VALUES else 0
