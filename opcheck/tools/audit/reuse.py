"""Every fault meets the same cases, so they are drawn once, and what is due for them is worked out once."""

import itertools
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from opcheck.cases.case import Case
from opcheck.cases.source import Sampling, StrataSource
from opcheck.cases.support import Support
from opcheck.engine.unit import Unit
from opcheck.oracle.base import DeclaredOracle
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.spec.model import Spec

_MOST_KEPT = 10_000_000  # elements of inputs and outputs


def for_many_runs(unit: Unit) -> Unit:
    """It holds generators, so it cannot be sent to another process."""
    oracle = _KeepingOracle(unit.spec)
    return replace(unit, source=_DrawnOnce(), oracle=lambda _: oracle)


@dataclass(frozen=True)
class _DrawnOnce(StrataSource):
    drawn: dict[Hashable, Iterator[Case]] = field(default_factory=dict)

    def cases(self, sampling: Sampling, count: int | None) -> Iterable[Case]:
        return self._kept("ordinary", sampling, super().cases(sampling, count))

    def longest(self, sampling: Sampling) -> Iterable[Case]:
        return self._kept("longest", sampling, super().longest(sampling))

    def _kept(self, kind: str, sampling: Sampling, cases: Iterable[Case]) -> Iterator[Case]:
        key = kind, sampling.seed, sampling.support.buffers
        self.drawn[key], again = itertools.tee(self.drawn.get(key, cases))
        return again


class _KeepingOracle(DeclaredOracle):
    """It knows a case by its identity, which is safe because a kept evaluation keeps its case alive."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self._evaluations: dict[int, Evaluation] = {}
        self._expected: dict[Hashable, dict[str, Expected]] = {}
        self._kept = 0

    def evaluate(self, support: Support, case: Case) -> Evaluation:
        if evaluation := self._evaluations.get(id(case)):
            return evaluation
        evaluation = super().evaluate(support, case)
        if self._kept < _MOST_KEPT:
            self._evaluations[id(case)] = evaluation
            self._kept += case.size + sum(array.size for array in evaluation.outputs.values())
        return evaluation

    def expected(self, evaluation: Evaluation, conventions: Collection[str]) -> dict[str, Expected]:
        if self._evaluations.get(id(evaluation.case)) is not evaluation:
            return super().expected(evaluation, conventions)
        if (key := (id(evaluation), frozenset(conventions))) not in self._expected:
            self._expected[key] = super().expected(evaluation, conventions)
        return {name: replace(one) for name, one in self._expected[key].items()}
