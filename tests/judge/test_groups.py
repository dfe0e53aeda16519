"""Small cases of an elementwise op are judged as one vector, with the verdicts that they would get alone."""

from dataclasses import replace

import numpy as np
import pytest

from opcheck.backends.execute import execute_once
from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.backends.outcome import Incident
from opcheck.cases.generate import Generator
from opcheck.engine.batches import Screening
from opcheck.judge.dispatch import judge
from opcheck.judge.groups import has_groups
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue


class Batch:
    """All of an op's cases, with the outcomes of the NumPy kernel."""

    def __init__(self, op, dtype):
        backend, spec = NumpyBackend("cpu"), Catalogue().get(op)
        self.support, self.oracle = backend.support(spec), DeclaredOracle(spec)
        self.cases = list(Generator(spec, self.support, "forward", dtype, 0).cases())
        self.outcomes = [execute_once(backend, spec, self.support, case, 0) for case in self.cases]

    def screened(self):
        screening = Screening(self.oracle, self.support)
        for case, outcome in zip(self.cases, self.outcomes, strict=True):
            screening.add(case, outcome)
        return screening.take()

    def alone(self):
        return [judge(self.oracle, self.support, *pair) for pair in zip(self.cases, self.outcomes, strict=True)]


@pytest.mark.parametrize(
    ("op", "dtype"),
    [("minimum", "bfloat16"), ("multiply", "int8"), ("divide", "float32"), ("where", "int32"), ("relu", "float16")],
)
def test_a_group_gives_the_verdicts_of_its_members(op, dtype):
    batch = Batch(op, dtype)
    pairs = [(one, other) for one, other in zip(batch.screened(), batch.alone(), strict=True) if one]
    assert len(pairs) > len(batch.cases) / 2
    assert [(one.judged, one.elements, one.faults) for one, _ in pairs] == [
        (other.judged, other.elements, other.faults) for _, other in pairs
    ]
    assert max(one.budget_used or 0 for one, _ in pairs) == max(other.budget_used or 0 for _, other in pairs)


def test_the_reference_runs_once_for_many_cases(monkeypatch):
    batch, calls = Batch("minimum", "float32"), []
    evaluate = batch.oracle.evaluate
    monkeypatch.setattr(batch.oracle, "evaluate", lambda *given: calls.append(1) or evaluate(*given))
    assert all(batch.screened())
    assert len(calls) < len(batch.cases) / 8


def with_output(change):
    return lambda outcome: replace(outcome, outputs={"out": change(outcome.outputs["out"])})


FAULTS = {
    "value": with_output(lambda out: np.append(out.ravel()[:-1], out.ravel()[-1:] + 1).reshape(out.shape)),
    "shape": with_output(np.ravel),
    "dtype": with_output(lambda out: out.astype(np.float64)),
    "mutation": lambda outcome: replace(outcome, incidents=[Incident("mutation", "x", "the input x was changed")]),
    "nondeterminism": lambda outcome: replace(outcome, repeat=with_output(lambda out: out + 1)(outcome)),
}


@pytest.mark.parametrize("kind", FAULTS)
@pytest.mark.parametrize("positions", [[1], [0, 1]])
def test_a_group_hides_no_fault(kind, positions):
    batch = Batch("minimum", "float32")
    for position in positions:
        batch.outcomes[position] = FAULTS[kind](batch.outcomes[position])
    screened, alone = batch.screened(), batch.alone()
    for position in positions:
        assert [fault.kind for fault in alone[position].faults] == [kind]
        assert screened[position] is None


@pytest.mark.parametrize("op", ["erf", "softmax"])
def test_no_groups_where_one_element_can_decide_for_others(op):
    assert not has_groups(Catalogue().get(op))
