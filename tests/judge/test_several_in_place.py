"""Ops that overwrite several inputs or a list, and lists that go together."""

import pytest

from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Catalogue

SPECS = """
- op: step
  like: tensor_op
  args: (Tensor x, Tensor total, Tensor y)
  output: Tensor(out), Tensor(x_out), Tensor(total_out)
  shape: x
  requires: x == total and x == y
  reference: mine.step
  accuracy: arithmetic
  inplace: (x -> x_out), (total -> total_out)

- op: shift_all
  like: tensor_op
  args: (Tensor[] x, Tensor[] y, Scalar[] factors)
  output: Tensor[](out)
  memberwise: true
  inputs:
    x: one_of([*dims], [length()])
    y: x
  draw: {factors: "[one_of(1, -2, 0.5) for one in x]"}
  requires: x == y and len(factors) == len(x)
  shape: x
  reference: mine.shift
  accuracy: {scale: abs(x) + abs(factors * y), intermediates: factors * y}
  inplace: (x -> out)
"""
REFERENCES = """
def step(x, total, y):
    return x * y, x + y, total - y

def shift(x, y, factors):
    return x + factors * y
"""
STEP = "def step_(x, total, y):\n    out = x * y\n    x += y\n    total -= y\n    return out\n"
SHIFT = "def shift_all_(x, y, factors):\n    for a, b, factor in zip(x, y, factors):\n        a += factor * b\n"


@pytest.fixture
def run(check, write):
    write("mine/mine.py", REFERENCES)
    folder = write("mine/ops.yaml", SPECS).parent
    return lambda source, op, **more: check(source, op, specs=[folder], cases=40, **more)


@pytest.mark.parametrize("returned", ["out", "out, x, total"])
def test_a_kernel_may_leave_out_the_outputs_that_its_inputs_hold(run, returned):
    assert run(STEP.replace("return out", f"return {returned}"), "step").status == "pass"


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("total -= y", "total = total - y", "value"),
        ("total -= y\n    return out", "return out, x, total - y", "aliasing"),
        ("return out", "y[...] = 0\n    return out", "mutation"),
    ],
)
def test_each_overwritten_input_is_judged_and_the_others_are_watched(run, old, new, kind):
    assert kind in {finding.kind for finding in run(STEP.replace(old, new), "step").findings}


def test_a_list_is_overwritten_by_a_kernel_that_returns_nothing(run):
    assert run(SHIFT, "shift_all").status == "pass"


def test_lists_that_go_together_shrink_together(run):
    case = run(SHIFT.replace("factor * b", "factors[0] * b"), "shift_all").findings[0].case
    assert len(case["inputs"]["x"]) == len(case["inputs"]["y"]) == len(case["attrs"]["factors"]) == 2


def test_a_fault_in_every_member_is_one_finding_on_one_member(run):
    (finding,) = run(SHIFT.replace("a += ", "a -= "), "shift_all").findings
    assert (finding.subjects, len(finding.case["inputs"]["x"])) == (["out"], 1)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(total -> total_out)", "(total -> x_out)", "names 'x_out' twice"),
        ("(total -> total_out)", "(total -> sum)", "unknown output 'sum'"),
        ("Tensor[](out)", "Tensor(out)", "only one of 'x' and 'out' is a Tensor"),
    ],
)
def test_mistakes_are_named(write, old, new, said):
    write("mine/mine.py", REFERENCES)
    with pytest.raises(UsageError, match=said):
        _ = Catalogue([write("mine/ops.yaml", SPECS.replace(old, new)).parent]).specs
