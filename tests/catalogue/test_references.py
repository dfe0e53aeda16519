"""The references against exact arithmetic and against values worked out from the definitions."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.spec.catalogue import Catalogue


def reference(op, attrs=None, **inputs):
    case = Case(op, "forward", {name: np.asarray(values) for name, values in inputs.items()}, attrs or {})
    return Evaluation(Reference(Catalogue().get(op)), Support(), case).outputs["out"]


def exactly(value):
    return mpmath.mpf(Fraction(*value.as_integer_ratio()).numerator) / value.as_integer_ratio()[1]


@pytest.mark.parametrize(
    ("op", "exact"),
    [
        ("divide", lambda x, y: x / y),
        ("floor_divide", lambda x, y: mpmath.floor(x / y)),
        ("remainder", lambda x, y: x - y * mpmath.floor(x / y)),
        ("pow", lambda x, y: abs(x) ** y),
    ],
)
def test_float64_references_are_within_an_ulp(op, exact):
    rng = np.random.default_rng(0)
    x, y = rng.integers(-400, 400, (2, 300)) / 10 + 0.05
    got = reference(op, x=abs(x) if op == "pow" else x, y=y)
    with mpmath.workprec(300):
        for one, other, result in zip(x, y, got, strict=True):
            right = exact(mpmath.mpf(one), mpmath.mpf(other))
            assert abs(exactly(result) - right) <= abs(right) * 2.0**-52


def test_the_fourier_reference_is_the_definition():
    x = np.random.default_rng(0).standard_normal(7) + 0j
    got = reference("fft_c2c", {"axes": (0,), "normalization": "ortho", "forward": False}, x=x)
    with mpmath.workprec(100):
        for k, result in enumerate(got):
            right = mpmath.fsum(x[j] * mpmath.expjpi(mpmath.mpf(2 * j * k) / 7) for j in range(7)) / mpmath.sqrt(7)
            assert abs(mpmath.mpc(exactly(result.real), exactly(result.imag)) - right) < 2.0**-50


IRFFT = {"axes": (0,), "normalization": "backward", "forward": False}


@pytest.mark.parametrize(
    ("op", "attrs", "inputs", "expected"),
    [
        ("subtract", {"axis": 0}, {"x": [3, 6], "y": [[1, 5], [7, 2]]}, [[2, -2], [-1, 4]]),
        ("minimum", {}, {"x": [math.nan, 1], "y": [1, math.nan]}, [math.nan, math.nan]),
        ("fmin", {}, {"x": [math.nan, 1], "y": [2, math.nan]}, [2, 1]),
        ("floor_divide", {}, {"x": [1.0, -7.0], "y": [0.1, 2.0]}, [9, -4]),
        ("remainder", {}, {"x": [-7, 7], "y": [2, -2]}, [1, -1]),
        ("pow", {}, {"x": [3, -1], "y": [39, 2**62 + 1]}, [3**39, -1]),
        ("scale", {"scale": 2, "bias": 1, "bias_after_scale": False}, {"x": [3]}, [8]),
        ("fill_diagonal", {"value": 9, "offset": -1}, {"x": np.zeros((3, 2))}, [[0, 0], [9, 0], [0, 9]]),
        ("fill_diagonal", {"value": 9, "wrap": True}, {"x": np.zeros((4, 1))}, [[9], [0], [9], [0]]),
        (
            "fill_diagonal_tensor",
            {"offset": 1},
            {"x": np.zeros((2, 3)), "y": [1.0, 2]},
            [[0, 1, 0], [0, 0, 2]],
        ),
        ("fft_c2r", IRFFT | {"last_dim_size": 4}, {"x": [1, 2 + 1j]}, [1.25, -0.25, -0.75, 0.75]),
        ("softmax", {}, {"x": [1000.0, 1000.0, -math.inf]}, [0.5, 0.5, 0]),
        ("topk", {"k": 2, "largest": False}, {"x": [3, 1, 2]}, [1, 2]),
    ],
)
def test_worked_values(op, attrs, inputs, expected):
    np.testing.assert_equal(reference(op, attrs, **inputs).tolist(), expected)


def test_the_fused_scale():
    attrs = {"op": "sub", "axis": 0, "scale": 2.0, "bias": 1.0}
    assert reference("elementwise_fuse_scale", attrs, x=[3.0, 6], y=[[1.0, 5], [7, 2]]).tolist() == [[5, -3], [-1, 9]]
