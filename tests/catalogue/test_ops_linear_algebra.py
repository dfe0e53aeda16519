"""Stable methods pass on ill-conditioned matrices, and the unstable ones of the textbooks fail."""

import json
from functools import cache

import mpmath
import numpy as np
import pytest
import scipy.linalg as la
import sympy
from conftest import check_backend

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, broken_rules
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form, Support
from opcheck.core.errors import UsageError
from opcheck.judge.dispatch import judge
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()


@cache
def cases(op, dtype, check="forward", count=60):
    """Single matrices of up to 7 rows, as the spec draws them."""
    spec = CATALOGUE.get(op)
    form = Form.complete(spec)
    generator = Generator(spec, Support(form, gradient=form), check, dtype, 0)
    drawn = (
        generator.case(CaseDesign(Style(1, (2, 7)), (values,))) for values in ("ordinary", "moderate") * (count // 2)
    )
    return [case for case in drawn if case and all(array.ndim == 2 for array in case.inputs.values())]


def grades(op, kernel, dtype):
    spec, found = CATALOGUE.get(op), set()
    for case in cases(op, dtype):
        result = kernel(*case.inputs.values(), **spec.defaults | case.attrs)
        results = result if isinstance(result, tuple) else (result,)
        outputs = dict(zip(spec.outputs_by_name, map(np.asarray, results), strict=True))
        faults = ForwardCheck(DeclaredOracle(spec), Support(), case, ()).judge_outputs(outputs).faults
        assert all(fault.wrong_numbers for fault in faults), faults
        found |= {fault.grade for fault in faults}
    return found


# SciPy computes in the precision that it is given. NumPy would widen float32.


def adjoint(x):
    return x.conj().T


def whole(x, upper):
    half = np.triu(x, 1) if upper else np.tril(x, -1)
    return half + adjoint(half) + np.diag(np.diag(x))


def eliminated(x, pivoting):
    work, pivots = x.copy(), np.arange(1, min(x.shape) + 1, dtype=np.int32)
    for step in range(min(x.shape)):
        chosen = step + pivoting * abs(work[step:, step]).argmax()
        work[[step, chosen]], pivots[step] = work[[chosen, step]], chosen + 1
        work[step + 1 :, step] /= work[step, step] or 1
        work[step + 1 :, step + 1 :] -= np.outer(work[step + 1 :, step], work[step, step + 1 :])
    return work, pivots


def solve_by_elimination(x, y, pivoting):
    work, pivots = eliminated(x, pivoting)
    return la.lu_solve((work, pivots - 1), y, check_finite=False)


def solve_by_qr(x, y):
    q, r = la.qr(x)
    return la.solve_triangular(r, adjoint(q) @ y)


def triangular(x, y, upper, transpose, unitriangular, code="T"):
    return la.solve_triangular(x, y, code if transpose else "N", not upper, unitriangular, check_finite=False)


def cholesky_of_the_lower_triangle(x, upper):
    return la.get_lapack_funcs("potrf", (x,))(whole(x, upper=False), lower=not upper)[0]


def cholesky_without_conjugate(x, upper):
    lower = la.cholesky(whole(x, upper), lower=True)
    return lower.T if upper else lower


def with_its_diagonal(x, y, upper, transpose, unitriangular):
    return triangular(np.where(x == 0, 1, x), y, upper, transpose, unitriangular=False)


def householder(x, mode):
    return la.qr(x, mode="full" if mode == "complete" else "economic")


def with_positive_diagonal(x, mode):
    q, r = householder(x, mode)
    signs = np.ones(len(r), x.dtype)
    signs[: min(x.shape)] = np.where(np.diag(r).real < 0, -1, 1)
    return q * signs, r * signs[:, None]


def gram_schmidt(x, mode, modified):
    """Only for tall matrices of full rank, so that nothing but the loss of orthogonality can fail it."""
    if mode == "complete" or x.shape[0] < x.shape[1] or np.linalg.cond(x) > 0.01 / np.finfo(x.dtype).eps:
        return householder(x, mode)
    q = x.copy()
    for j in range(x.shape[1]):
        for i in range(j):
            q[:, j] -= q[:, i] * np.vdot(q[:, i], (q if modified else x)[:, j])
        q[:, j] /= la.norm(q[:, j])
    return q, np.triu(adjoint(q) @ x)


def gram_values(x):
    gram = adjoint(x) @ x if x.shape[0] >= x.shape[1] else x @ adjoint(x)
    return np.sqrt(np.maximum(la.eigvalsh(gram)[::-1], 0))


def svd_with_gram_values(x, full_matrices):
    u, _, vh = la.svd(x, full_matrices)
    return u, gram_values(x), vh


def svd_without_conjugate(x, full_matrices):
    u, s, vh = la.svd(x, full_matrices)
    return u, s, vh.conj()


def svd_with_unpaired_signs(x, full_matrices):
    u, s, vh = la.svd(x, full_matrices)
    return u * np.where(u[0].real < 0, -1, 1).astype(x.dtype), s, vh


def normal_equations(x, y):
    if x.shape[0] < x.shape[1]:
        return la.lstsq(x, y)[0]
    return solve_by_elimination(adjoint(x) @ x, adjoint(x) @ y, pivoting=True)


def pinv(x, atol, rtol):
    u, s, vh = la.svd(x, full_matrices=False, lapack_driver="gesvd")
    kept = s > max(atol, s[0] * (rtol if rtol >= 0 else 0 if atol else max(x.shape) * np.finfo(x.dtype).eps))
    return adjoint(vh[kept]) @ (adjoint(u[:, kept]) / s[kept, None])


def det(x, counts_swaps=True):
    work, pivots = eliminated(x, pivoting=True)
    return np.diag(work).prod() * (-1) ** int(counts_swaps * (pivots != np.arange(1, len(x) + 1)).sum())


STABLE = {
    "solve by elimination": ("solve", lambda x, y: solve_by_elimination(x, y, pivoting=True)),
    "solve by QR": ("solve", solve_by_qr),
    "substitution": ("triangular_solve", triangular),
    "potrf": ("cholesky", lambda x, upper: la.cholesky(x, not upper, check_finite=False)),
    "potrs": ("cholesky_solve", lambda x, y, upper: la.cho_solve((y, not upper), x, check_finite=False)),
    "getri": ("inverse", la.inv),
    "the inverse by QR": ("inverse", lambda x: solve_by_qr(x, np.eye(len(x), dtype=x.dtype))),
    "the product of the pivots": ("det", det),
    "pivots by modulus": ("lu", lambda x: eliminated(x, pivoting=True)),
    "Householder": ("qr", householder),
    "a positive diagonal": ("qr", with_positive_diagonal),
    "gesvd": ("svd", lambda x, full_matrices: la.svd(x, full_matrices, lapack_driver="gesvd")),
    "syev": ("eigh", lambda x, UPLO: la.eigh(whole(x, UPLO == "U"), driver="ev")),
    "gelsy": ("lstsq", lambda x, y: la.lstsq(x, y, lapack_driver="gelsy")[0]),
    "a truncated SVD": ("pinv", pinv),
}


@pytest.mark.parametrize("dtype", ["float32", "complex64", "float64"])
@pytest.mark.parametrize("method", STABLE)
def test_a_stable_method_passes(method, dtype):
    assert grades(*STABLE[method], dtype) == set()


UNSTABLE = {
    "solve without pivoting": ("solve", lambda x, y: solve_by_elimination(x, y, pivoting=False)),
    "solve by the inverse": ("solve", lambda x, y: la.inv(x) @ y),
    "solve by the normal equations": ("solve", normal_equations),
    "least squares by the normal equations": ("lstsq", normal_equations),
    "LU without pivoting": ("lu", lambda x: eliminated(x, pivoting=False)),
    "pivots that count from 0": ("lu", la.lu_factor),
    "classical Gram-Schmidt": ("qr", lambda x, mode: gram_schmidt(x, mode, modified=False)),
    "modified Gram-Schmidt": ("qr", lambda x, mode: gram_schmidt(x, mode, modified=True)),
    "singular values from the Gram matrix": ("svdvals", gram_values),
    "an SVD from the Gram matrix": ("svd", svd_with_gram_values),
    "signs that are fixed in u alone": ("svd", svd_with_unpaired_signs),
    "ascending singular values": ("svdvals", lambda x: la.svdvals(x)[::-1]),
    "Cholesky of the wrong triangle": ("cholesky", cholesky_of_the_lower_triangle),
    "eigenvalues of the wrong triangle": ("eigvalsh", lambda x, UPLO: la.eigvalsh(whole(np.nan_to_num(x), False))),
    "a diagonal that is read": ("triangular_solve", with_its_diagonal),
    "a determinant without the swaps": ("det", lambda x: det(x, counts_swaps=False)),
    "a cutoff that is not relative": ("pinv", lambda x, atol, rtol: pinv(x, max(atol, rtol), -1)),
    "a rank whose rtol is absolute": (
        "matrix_rank",
        lambda x, atol, rtol: (la.svdvals(x) > max(atol, rtol, 1e-5)).sum(),
    ),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("method", UNSTABLE)
def test_an_unstable_or_wrong_method_fails(method, dtype):
    assert "fail" in grades(*UNSTABLE[method], dtype)


@pytest.mark.parametrize(
    ("op", "kernel"),
    [
        ("svd", svd_without_conjugate),
        ("triangular_solve", lambda x, y, **call: triangular(x, y, **call, code="C")),
        ("cholesky", cholesky_without_conjugate),
        ("eigh", lambda x, UPLO: la.eigh(whole(x, UPLO == "U").T, driver="ev")),
    ],
)
def test_a_missing_or_extra_conjugate_fails_only_for_complex_numbers(op, kernel):
    assert (grades(op, kernel, "float32"), "fail" in grades(op, kernel, "complex64")) == (set(), True)


@pytest.mark.parametrize(
    ("op", "exact"),
    [
        ("svdvals", lambda x: mpmath.svd_r(x, compute_uv=False)),
        ("det", lambda x: [sympy.Matrix(x.tolist()).applyfunc(lambda one: sympy.Rational(float(one))).det()]),
        ("inverse", mpmath.inverse),
    ],
)
def test_lapack_in_float64_uses_little_of_the_budget_that_it_is_the_reference_for(op, exact):
    spec = CATALOGUE.get(op)
    for case in cases(op, "float64")[:25]:
        ((_, expected),) = ForwardCheck(DeclaredOracle(spec), Support(), case, ()).expected.items()
        with mpmath.workprec(200):
            right = np.array([float(value) for value in exact(mpmath.matrix(case.inputs["x"].tolist()))])
        assert (abs(expected.value.ravel() - right) <= expected.budget.ravel() / 4).all()


def test_the_draws_reach_the_hard_matrices():
    square = [case.inputs["x"].astype(float) for case in cases("inverse", "float32")]
    assert max(map(np.linalg.cond, square)) > 2e4
    assert any(x[0, 0] == 0 for x in square)
    values = [la.svdvals(case.inputs["x"].astype(float)) for case in cases("svd", "float32")]
    assert any(s[-1] < 1e-7 * s[0] for s in values)
    assert any(np.isclose(s[:-1], s[1:], 1e-6, 0)[s[1:] > 1e-6 * s[0]].any() for s in values)
    assert any(np.isnan(case.inputs["x"]).any() for case in cases("cholesky", "float32"))


def gradient_grades(op, backward):
    """`backward` returns the outputs and the gradient of x."""
    spec, found = CATALOGUE.get(op), set()
    for case in cases(op, "float32", "grad", 8):
        outputs, gradient = backward(case.inputs["x"], *case.upstream.values(), **spec.defaults | case.attrs)
        outcome = Outcome(
            Ending.RETURNED, outputs=dict(zip(spec.outputs_by_name, outputs, strict=True)), gradients={"x": gradient}
        )
        found |= {fault.grade for fault in judge(DeclaredOracle(spec), Support(), case, outcome).faults}
    return found


def eigh_backward(x, values_grad, vectors_grad, UPLO, sign=1, of_vectors=1, folded=False):
    values, vectors = la.eigh(whole(x, UPLO == "U"))
    vectors = vectors * np.float32(sign) ** np.arange(len(x), dtype=np.float32)
    steps = values - values[:, None] + np.diag(np.full(len(x), np.inf, x.dtype))
    gradient = vectors @ (np.diag(values_grad) + of_vectors * (vectors.T @ vectors_grad) / steps) @ vectors.T
    return (values, vectors), np.tril(gradient) + np.triu(gradient, 1).T if folded else gradient


@pytest.mark.parametrize(
    ("options", "found"),
    [({}, set()), ({"sign": -1}, set()), ({"folded": True}, set()), ({"of_vectors": -1}, {"fail"})],
    ids=["plain", "other signs", "in one triangle", "a wrong sign in the formula"],
)
def test_eigenvectors_are_differentiated_with_the_kernels_signs(options, found):
    assert gradient_grades("eigh", lambda *tensors, UPLO: eigh_backward(*tensors, UPLO, **options)) == found


def test_a_complex_vector_of_free_phase_has_no_upstream_gradient():
    case = cases("eigh", "complex64", "grad", 8)[0]
    assert case.upstream["eigenvalues"].all()
    assert not case.upstream["eigenvectors"].any()


def test_shrinking_keeps_a_matrix_positive_definite(write):
    source = """
        def cholesky(x):
            whole = np.tril(x) + np.swapaxes(np.tril(x, -1), -1, -2)
            return np.linalg.cholesky(whole) + np.triu(np.ones_like(x), 2)"""
    (finding,) = check_backend(write("kernel.py", source), "cholesky", cases=12).findings
    x = np.reshape(np.resize(finding.case["inputs"]["x"]["values"], 9), finding.case["inputs"]["x"]["shape"])
    assert np.linalg.eigvalsh(x.astype(float)).min() > 0


def test_a_typed_case_without_the_structure_is_refused(cli, write):
    case = {
        "format": 1,
        "op": "cholesky",
        "inputs": {"x": {"dtype": "float32", "shape": [2, 2], "values": [1, 2, 2, 1]}},
    }
    assert cli("replay", write("case.json", json.dumps(case))).is_misuse("x is positive definite")


def test_the_half_that_is_not_read_may_hold_anything():
    x = np.array([[4, np.nan], [2, 5]], np.float32)
    spec = CATALOGUE.get("cholesky")
    assert [bool(broken_rules(spec, Case("cholesky", "forward", {"x": x}, {"upper": up}))) for up in (False, True)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("up_to_sign: {out: diagonals}", "kind of vector"),
        ("assumes: {a: drawn_matrices.is_in_range, b: drawn_matrices.is_in_range}", "in each entry"),
        ("residuals: solvers.solve_residuals", "unknown parameter 'y'"),
    ],
)
def test_a_mistake_in_these_keys_is_named(write, line, words):
    path = write("specs/mine.yaml", f"- op: mine\n  like: square_matrix_op\n  reference: solvers.inverse\n  {line}\n")
    with pytest.raises(UsageError, match=f"mine.yaml:4: .*{words}"):
        Catalogue([path.parent])


def test_the_matrices_of_a_stack_have_their_own_singular_values():
    """Otherwise a kernel could give those of the first for all."""
    spec = CATALOGUE.get("svdvals")
    generator = Generator(spec, Support(Form.complete(spec)), "forward", "float64", 0)
    drawn = [generator.case(CaseDesign(Style(3, (2, 5)), ("ordinary",))) for _ in range(40)]
    stacks = [x.reshape(-1, *x.shape[-2:]) for case in drawn if case and (x := case.inputs["x"]).ndim > 2]
    largest = [np.linalg.svdvals(stack)[:, 0] for stack in stacks if len(stack) > 1 and stack.any()]
    assert len(largest) > 10
    assert not any(np.allclose(one, one[0], rtol=1e-6, atol=0) for one in largest)
