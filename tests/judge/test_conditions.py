"""A condition is true of every failing input, ends at the fault's boundary, and uses the terms that fit the fault."""

from pathlib import Path

import numpy as np
import pytest

from opcheck.cases.case import Case
from opcheck.cases.files import case_from_json
from opcheck.judge.diagnosis import conditions
from opcheck.spec.catalogue import Catalogue

THROUGH_DOUBLES = "def {0}(x, y): return np.asarray(np.{1}(x * 1.0, y * 1.0)).astype(x.dtype)"
ONE_PASS_VARIANCE = """
    def var(x):
        mean = x.sum() / np.float32(x.size)
        return ((x * x).sum() - mean * mean * np.float32(x.size)) / np.float32(max(x.size - 1, 0))
"""


def holds(finding, op, dtype, **values):
    case = Case(op, "forward", {name: np.array([value], dtype) for name, value in values.items()})
    tests = tuple(map(conditions.Test.from_json, finding.predicate))
    return bool(conditions.Condition(tests).holds(Catalogue().get(op), case).all())


@pytest.mark.parametrize("seed", range(3))
def test_a_power_through_doubles_fails_by_the_size_of_its_result(check, seed):
    first = check(THROUGH_DOUBLES.format("pow", "power"), "pow", dtype="int64", seed=seed).findings[0]
    assert first.condition == "the result's size is over 2**53"
    assert holds(first, "pow", "int64", x=15, y=15)
    assert not holds(first, "pow", "int64", x=17, y=2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("op", ["add", "subtract", "remainder", "floor_divide", "maximum"])
def test_a_threshold_lies_at_the_boundary(check, op, seed):
    findings = check(THROUGH_DOUBLES.format(op, op), op, dtype="int64", seed=seed).findings
    x, y = 2**53 + 1, {"remainder": 2, "floor_divide": 1}.get(op, 2)
    assert int(getattr(np, op)(float(x), float(y))) != int(getattr(np, op)(x, y))
    assert any(holds(finding, op, "int64", x=x, y=y) for finding in findings), findings
    assert not any(holds(finding, op, "int64", x=2**20, y=y) for finding in findings), findings


@pytest.mark.parametrize(
    ("op", "dtype", "source", "condition"),
    [
        ("relu", "float32", "def relu(x): return np.maximum(x, 0) * np.float32(1.001)", "x > 0"),
        ("relu", "float32", "def relu(x): return np.where(x >= 0, x + 1, np.maximum(x, 0))", "x >= 0"),
        (
            "floor_divide",
            "int32",
            "def floor_divide(x, y): return (x - np.fmod(x, y)) // y",
            "x and y have opposite signs",
        ),
        ("subtract", "int32", "def subtract(x, y): return abs(x - y)", "the result is negative"),
    ],
)
def test_signs(check, op, dtype, source, condition):
    assert check(source, op, dtype=dtype).findings[0].condition == condition


def test_cancellation_among_the_values_of_a_tensor(check):
    findings = check(ONE_PASS_VARIANCE, "var").findings
    assert "(cancellation)" in findings[0].condition
    assert not [finding.condition for finding in findings if "whole number" in (finding.condition or "")]


def test_cancellation_between_operands(check):
    source = """
        def subtract(x, y):
            out = x - y
            return np.where(abs(out) < abs(x) * 2.0**-10, out * np.float32(1.01), out)
    """
    (finding,) = check(source, "subtract").findings
    assert finding.condition == "the result is under 2**-10 of the largest operand (cancellation)"


def test_what_the_spec_requires_is_left_out(check):
    source = """
        def bmm(x, y):
            return np.nan_to_num(x, nan=1, posinf=np.inf, neginf=-np.inf) @ y
    """
    assert [finding.condition for finding in check(source, "bmm").findings] == ["an element of x is NaN"]


def test_an_input_with_a_range_shrinks_towards_ordinary_values(check):
    source = "def ldexp(x, y): return np.where((y < 0) | (y > 31), 0, np.ldexp(x, y)).astype(x.dtype)"
    findings = check(source, "ldexp").findings
    exponents = [case_from_json(one.case, Catalogue().get, Path())[1].inputs["y"].item() for one in findings]
    assert {-2, -1} & set(exponents)
    assert "y < 0" in [finding.condition for finding in findings]
