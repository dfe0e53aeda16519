"""Inputs with a structure: `offsets`, `drawn_by`, and sentinels among distinct indices."""

import numpy as np
import pytest
from conftest import check_backend

from opcheck.cases.case import Case, broken_rules
from opcheck.cases.generate import Generator
from opcheck.cases.support import Form, Support
from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Catalogue

SPEC = """
- op: run_sums
  like: tensor_op
  args: (Tensor x, Tensor offsets, Tensor slots, Tensor shift, double gain = 1)
  optional: slots, shift
  inputs:
    x: [rows]
    offsets: {shape: "[min(runs, 9) + 2]", dtypes: [int32], range: [0, "x[0]"], offsets: true, drawn_by: mine.even}
    slots: {shape: x, dtypes: [int64], range: [0, "x[0] - 1"], sentinel: -1, distinct: true}
    shift: {shape: x, drawn_by: mine.hidden}
  requires: rank(x) == 1 and rank(offsets) == 1
  shape: "[offsets[0] - 1]"
  reference: mine.run_sums
  accuracy: {scale: mine.scale, length: "x[0]"}
  singular: {shift: true}
"""
REFERENCE = """
def run_sums(x, offsets, shift, gain):
    terms = gain * (x if shift is None else x * np.exp(np.minimum(shift, 0)))
    return np.array([terms[start:stop].sum() for start, stop in zip(offsets[:-1], offsets[1:])])

def scale(x, **given):
    return run_sums(abs(x), given["offsets"], None, abs(given["gain"]))

def even(offsets):
    return offsets // 2 * 2

def hidden(rng, shift):
    return np.where(rng.random(shift.shape) < 0.5, -np.inf, 0)
"""
KERNEL = """
def run_sums(x, offsets, shift):
    terms = x if shift is None else x * np.exp(np.minimum(shift, 0))
    return np.array([terms[start:stop].sum() for start, stop in zip(offsets[:-1], offsets[1:])], x.dtype)

def run_sums_grad(x, offsets, shift, out_grad):
    return np.repeat(out_grad, np.diff(offsets)) * (1 if shift is None else np.exp(np.minimum(shift, 0))), None
"""


@pytest.fixture
def suite(write, tmp_path):
    def make(spec=SPEC, reference=REFERENCE):
        write("suite/specs/family/run_sums.yaml", spec)
        write("suite/reference/mine.py", reference)
        return tmp_path / "suite"

    return make


def drawn(folder):
    spec = Catalogue([folder]).get("run_sums")
    return list(Generator(spec, Support(Form.complete(spec)), "forward", "float32", 0).cases(40))


def test_every_case_has_the_structure(suite):
    cases = drawn(suite())
    for case in cases:
        offsets = case.inputs["offsets"]
        assert (offsets[0], offsets[-1], offsets.dtype) == (0, len(case.inputs["x"]), np.int32)
        assert (np.diff(offsets) >= 0).all()
        assert not (offsets[:-1] % 2).any()
    assert any((case.inputs.get("slots", np.zeros(0)) == -1).sum() > 1 for case in cases)


@pytest.mark.parametrize(
    ("offsets", "slots", "causes"),
    [
        ([0, 1, 3], [-1, -1, 0], []),
        ([0, 1, 2], [0, 1, 2], ["offsets must start at 0 and end at 3"]),
        ([0, 1, 3], [1, -1, 1], ["no value may stand twice in slots"]),
    ],
)
def test_what_is_valid(suite, offsets, slots, causes):
    case = Case("run_sums", "forward", {"x": np.ones(3, "f"), "offsets": np.int32(offsets), "slots": np.int64(slots)})
    assert list(broken_rules(Catalogue([suite()]).get("run_sums"), case).values()) == causes


def test_a_failure_shrinks_with_its_offsets(suite, write):
    kernel = write("k.py", KERNEL.replace("start:stop", "start:min(stop, start + 2)"))
    inputs = check_backend(kernel, "run_sums", specs=[suite()], cases=30).findings[0].case["inputs"]
    assert (inputs["x"]["shape"], inputs["offsets"]["values"]) == ([3], [0, 3])


def test_gradients_are_judged_beside_an_infinite_constant(suite, write):
    wrong = KERNEL.replace("* (1 if shift is None else np.exp(np.minimum(shift, 0)))", "")
    kernels = write("right.py", KERNEL), write("wrong.py", wrong)
    results = [check_backend(one, "run_sums", "grad", specs=[suite()], cases=20, shrink=False) for one in kernels]
    assert [result.status for result in results] == ["pass", "fail"]


@pytest.mark.parametrize(("body", "words"), [("offsets[1:]", "gives the shape"), ("offsets[99]", "fails: index 99")])
def test_a_mistake_in_a_drawing_function_is_named(suite, body, words):
    with pytest.raises(UsageError, match=rf"run_sums.yaml:7: `mine.even` {words}"):
        drawn(suite(reference=REFERENCE.replace("offsets // 2 * 2", body)))
