"""An ordinary run tries every value of a small dtype, where an elementwise op has one input."""

import numpy as np
import pytest

from opcheck.cases.generate import Generator
from opcheck.cases.support import Form, Support
from opcheck.spec.catalogue import Catalogue

WRONG_AT_ONE = """
import opcheck

@opcheck.kernel({limits})
def tanh(x):
    return np.where(x == x.dtype.type({value}), 0.25, np.tanh(x.astype(np.float32))).astype(x.dtype)
"""


def only_finding(result):
    (finding,) = result.findings
    assert result.status == "fail"
    return finding, finding.case["inputs"]["x"]["values"]


@pytest.mark.parametrize(
    ("dtype", "value", "seed"), [("float16", 1.7138671875, 0), ("float16", -27424.0, 1), ("bfloat16", 3.5 * 2**-70, 2)]
)
def test_one_wrong_input_is_found_and_named(check, dtype, value, seed):
    source = WRONG_AT_ONE.format(limits="", value=value)
    finding, values = only_finding(check(source, "tanh", dtype=dtype, seed=seed))
    assert values == [value]
    assert finding.condition == f"x is {value}"


@pytest.mark.parametrize("limits", ["max_length=1000", "ranks=[2], multiple_of=8, range=[0, 9]", "finite=True"])
def test_values_are_spread_over_the_calls_that_the_limits_allow(check, limits):
    _, values = only_finding(check(WRONG_AT_ONE.format(limits=limits, value=7.2578125), "tanh", dtype="float16"))
    assert 7.2578125 in values


def test_calls_that_are_too_small_for_it_get_a_note(check):
    result = check(WRONG_AT_ONE.format(limits="max_length=4", value="np.nan"), "tanh", dtype="float16")
    assert result.status == "pass"
    assert result.notes == ["not every value was tried, because a call holds only 4 of 65,536"]


def test_one_wrong_integer(check):
    source = "def bitwise_not(x): return np.where(x == 23456, x, ~x)"
    assert only_finding(check(source, "bitwise_not", dtype="uint16"))[1] == [23456]


def test_a_crash_at_one_input(check):
    source = """
    import os
    def abs(x):
        if (x == -1234).any():
            os.abort()
        return np.abs(x)
    """
    finding, values = only_finding(check(source, "abs", dtype="float16"))
    assert (finding.kind, values) == ("crash", [-1234])


def test_each_flag_and_the_call_in_place_get_every_value():
    def settings(op):
        spec = Catalogue().get(op)
        form = Form.complete(spec)
        cases = Generator(spec, Support(form, spec.inplace and form), "forward", "float16", 0).cases()
        whole = [case for case in cases if np.unique(case.inputs["x"].view(np.uint16)).size == 2**16 - 2044]
        return [(case.attrs, case.inplace) for case in whole]

    assert settings("gelu") == [({}, False), ({"approximate": True}, False)]
    assert settings("exp") == [({}, False), ({}, True)]
