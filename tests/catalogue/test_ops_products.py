"""Products, distances and spreads: the plain kernel passes, and a usual mistake in it fails."""

import pytest

from opcheck.spec.catalogue import Catalogue
from opcheck.spec.rules import Call
from opcheck.spec.symbolic.inference import infer

# The op, a dtype, its parameters, and a right and a wrong body.
KERNELS = [
    ("addmm", "float32", "input, x, y, beta", "x @ y + (beta * input if beta else 0)", "x @ y + beta * input"),
    ("linear", "float32", "x, weight, bias", "x @ weight.T + (0 if bias is None else bias)", "x @ weight.T"),
    ("vecdot", "complex64", "x, y, axis", "(x.conj() * y).sum(axis)", "(x * y.conj()).sum(axis)"),
    ("outer", "complex64", "x, y", "np.outer(x, y)", "np.outer(x, y.conj())"),
    ("kron", "float32", "x, y", "np.kron(x, y)", "np.kron(y, x)"),
    ("trace", "float32", "x, offset", "x.trace(offset)", "x.trace(-offset)"),
    (
        "std",
        "float32",
        "x, correction",
        "x.std(ddof=correction)",
        "np.sqrt(((x * x).mean() - x.mean() ** 2) * x.size / np.float32(x.size - correction))",
    ),
    (
        "einsum",
        "float32",
        "x, equation",
        "np.einsum(equation, *x)",
        "np.einsum(equation.replace('kj,ji', 'kj,ji->ki'), *x)",
    ),
]


@pytest.mark.parametrize(("op", "dtype", "parameters", "right", "wrong"), KERNELS, ids=[row[0] for row in KERNELS])
def test_the_plain_kernel_passes_and_a_mistake_fails(check, op, dtype, parameters, right, wrong):
    def status(body):
        return check(f"def {op}({parameters}): return {body}", op, dtype=dtype, cases=150, shrink=False).status

    assert (status(right), status(wrong)) == ("pass", "fail")


BY_PRODUCTS = """
    def cdist(x, y{}):
        squares = (x * x).sum(-1)[..., None] - 2 * x @ np.swapaxes(y, -1, -2) + (y * y).sum(-1)[..., None, :]
        if {}:
            return np.sqrt(np.maximum(squares, 0))
        return np.hypot.reduce(x[..., None, :] - y[..., None, :, :], -1, initial=0)"""


@pytest.mark.parametrize(("parameter", "choice", "status"), [(", use_mm", "use_mm", "pass"), ("", "True", "fail")])
def test_distances_may_come_from_products_only_if_that_is_asked_for(check, parameter, choice, status):
    assert check(BY_PRODUCTS.format(parameter, choice), "cdist", cases=150, shrink=False).status == status


@pytest.mark.parametrize(
    ("equation", "shapes", "shape"),
    [
        ("bhqd,bhkd->bhqk", [("B", 8, "Q", 64), ("B", 8, "K", 64)], ("B", 8, "Q", "K")),
        ("...ij,...jk", [(5, 1, "M", 3), (7, 3, "N")], (5, 7, "M", "N")),
        ("kj,ji", [(2, 3), (3, 4)], (4, 2)),
        ("ii", [("N", "N")], ()),
    ],
)
def test_an_equation_gives_the_shape(equation, shapes, shape):
    given = {f"x.{place}": one for place, one in enumerate(shapes)}
    assert infer(Catalogue().get("einsum"), given, {"equation": equation}).shapes == {"out": shape}


@pytest.mark.parametrize("equation", ["ij,jk", "ijk", "ij->ii", "ij->k", "ii", "i.j", "...i...j", "ij->i->j"])
def test_an_equation_that_does_not_fit_is_invalid(equation):
    assert Call(Catalogue().get("einsum"), {"x.0": (2, 3)}, {"equation": equation}).broken_rules()
