"""In a big float64 case the first look is taken without longdouble. It must see as much."""

import numpy as np
import pytest

from opcheck.cases.case import Case
from opcheck.cases.generate import Generator
from opcheck.judge.dispatch import judge
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue

RFFT = {"axes": (0,), "normalization": "backward", "forward": True, "onesided": True}


@pytest.mark.parametrize(
    ("op", "shapes", "attrs"),
    [
        ("tanh", [(1000,)], {}),
        ("softmax", [(10, 100)], {}),
        ("matmul", [(20, 25), (25, 20)], {}),
        ("fft_r2c", [(1000,)], RFFT),
    ],
)
def test_one_element_that_is_off_in_its_sixth_digit_fails(kernel_for, op, shapes, attrs):
    kernel, spec, rng = kernel_for("numpy"), Catalogue().get(op), np.random.default_rng(0)
    support = kernel.open(spec, "grad")
    case = Case(op, "grad", dict(zip("xy", map(rng.standard_normal, shapes), strict=False)), attrs)
    case = Generator(spec, support, "grad", "float64", 0).with_upstream(case)
    outcome = kernel.call(case)
    assert judge(DeclaredOracle(spec), support, case, outcome).faults == []
    gradient = outcome.gradients["x"] = outcome.gradients["x"].copy()
    gradient.flat[317] += 1e-5 * abs(gradient).max()
    (fault,) = judge(DeclaredOracle(spec), support, case, outcome).faults
    assert (fault.grade, fault.index) == ("fail", np.unravel_index(317, gradient.shape))
