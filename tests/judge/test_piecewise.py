"""A big case of an elementwise op is judged in blocks, with the verdict that it would get whole."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from opcheck.backends.execute import execute
from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.cases.case import Case
from opcheck.cases.generate import Generator
from opcheck.cases.pieces import Cutting
from opcheck.judge.dispatch import judge
from opcheck.judge.forward import ForwardCheck
from opcheck.judge.gradient import GradientCheck
from opcheck.judge.second_gradient import SecondGradientCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue

SIZE = 300_000


class Call:
    def __init__(self, op, check, *shapes, attrs=None, specs=(), change=None):
        backend, self.spec, rng = NumpyBackend("cpu"), Catalogue(specs).get(op), np.random.default_rng(0)
        self.support, self.oracle = backend.support(self.spec), DeclaredOracle(self.spec)
        inputs = {key: np.asarray(rng.standard_normal(s), np.float32) for key, s in zip("xy", shapes, strict=False)}
        self.case = Case(op, check, inputs | (change(inputs) if change else {}), attrs or {})
        if check != "forward":
            self.case = Generator(self.spec, self.support, check, "float32", 0).with_upstream(self.case)
        self.outcome = execute(backend, self.spec, self.support, self.case, 0)

    def verdict(self):
        return judge(self.oracle, self.support, self.case, self.outcome)

    def whole(self):
        given = self.oracle, self.support, self.case, ()
        if self.case.check == "forward":
            return ForwardCheck(*given).judge(self.outcome)
        return (GradientCheck if self.case.check == "grad" else SecondGradientCheck)(*given, None).judge(self.outcome)


def told(faults):
    return [fault and replace(fault, outside=None, severity=0) for fault in faults]


@pytest.mark.parametrize("check", ["forward", "grad"])
@pytest.mark.parametrize(
    ("x", "y", "attrs"),
    [
        ((SIZE,), (SIZE,), {}),
        ((3, 1, 100_001), (3, 1, 100_001), {}),
        ((600, 500), (500,), {}),
        ((600, 1), (1, 500), {}),
        ((SIZE // 100, 100), (1, 100), {}),
        ((20, 500, 30), (500,), {"axis": 1}),
    ],
)
def test_blocks_give_the_verdict_of_the_whole(check, x, y, attrs):
    call = Call("multiply", check, x, y, attrs=attrs)
    right, whole = call.verdict(), call.whole()
    assert (right.faults, right.elements, right.attempted) == ([], whole.elements, whole.attempted)
    assert right.budget_used == pytest.approx(whole.budget_used)
    for array in call.outcome.results.values():
        array.flat[array.size * 9 // 10] += 1000
    faults = call.verdict().faults
    assert len(faults) == len(call.outcome.results)
    assert sorted(told(faults), key=str) == sorted(told(call.whole().faults), key=str)


def test_a_second_gradient_is_judged_in_blocks():
    call = Call("stanh", "grad2", (263_000,))
    call.outcome.gradients["x"][-1] += 1
    call.outcome.gradients["out"][100_000] += 1
    assert {fault.index for fault in call.verdict().faults} == {(100_000,), (262_999,)}


@pytest.mark.parametrize(("check", "subject"), [("forward", "out"), ("grad", "x_grad")])
def test_an_excused_fault_does_not_hide_one_in_another_block(check, subject):
    call, places = Call("tanh", check, (SIZE,)), (5, 70_000, 70_001, SIZE - 1)
    call.outcome.results[subject][[*places]] = 7
    (fault,), excused = call.verdict().faults, np.zeros(SIZE, bool)
    for place in places:
        assert fault.element == (place,)
        assert fault.message.startswith(f"{subject}[{place}] is 7.0")
        excused[place] = True
        fault = fault.outside(excused)
    assert fault is None


def test_a_failure_in_a_late_block_outranks_an_early_warning():
    call = Call("tanh", "forward", (SIZE,))
    call.outcome.outputs["out"][0] *= 1 + 2.0**-17
    assert [fault.grade for fault in call.verdict().faults] == ["warn"]
    call.outcome.outputs["out"][-1] = np.nan
    assert [(fault.grade, fault.element) for fault in call.verdict().faults] == [("fail", (SIZE - 1,))]


def test_a_tie_that_is_counted_twice_fails_in_any_block():
    call = Call("minimum", "grad", (SIZE,), (SIZE,), change=lambda v: {"y": np.append(v["y"][:-1], v["x"][-1])})
    assert call.verdict().faults == []
    for gradient in call.outcome.gradients.values():
        gradient[-1] = call.case.upstream["out"][-1]
    assert [fault.subject for fault in call.verdict().faults] == ["tie"]


@pytest.mark.parametrize(("change", "kind"), [(lambda out: out[1:], "shape"), (lambda out: out.astype(float), "dtype")])
def test_a_wrong_form_is_one_fault(change, kind):
    call = Call("tanh", "forward", (SIZE,))
    call.outcome.outputs["out"] = change(call.outcome.outputs["out"])
    assert [fault.kind for fault in call.verdict().faults] == [kind]


def test_a_second_call_that_differs_is_judged_too():
    call = Call("tanh", "forward", (SIZE,))
    call.outcome.repeat = replace(
        call.outcome, outputs={"out": np.append(call.outcome.outputs["out"][:-1], np.half(7))}
    )
    assert [fault.kind for fault in call.verdict().faults] == ["nondeterminism"]


def test_a_rule_on_a_whole_tensor_keeps_the_case_whole(write):
    spec = """
        - op: tanh
          args: (Tensor x)
          output: Tensor(out)
          dtypes: [float]
          elementwise: true
          shape: x
          reference: unary.tanh
          accuracy: {model: formula, scale: amax(abs(x))}
    """
    call = Call("tanh", "forward", (SIZE,), specs=[write("specs/tanh.yaml", spec).parent])
    assert Cutting.of(call.spec, call.case) is None


@pytest.mark.parametrize("check", ["forward", "grad"])
def test_judging_takes_less_memory_than_the_tensors_twice(check):
    call = Call("tanh", check, (10**6,))
    tracemalloc.start()
    try:
        assert call.verdict().faults == []
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2 * sum(array.nbytes for array in (*call.case.inputs.values(), *call.outcome.results.values()))
