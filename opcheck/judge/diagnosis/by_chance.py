"""Shrinks a fault that depends on what a random op drew. A smaller case draws less, and may pass for that alone."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from opcheck.cases.case import Case, is_valid
from opcheck.cases.sample_strata import SEEDS, draws_of_a_call, with_draws
from opcheck.judge.diagnosis import simpler_calls, simpler_values
from opcheck.judge.diagnosis.conditions import Condition
from opcheck.judge.diagnosis.probing import Probes
from opcheck.judge.diagnosis.reach import ORDINARY, reach_of_case
from opcheck.judge.diagnosis.shrink import Stage, shrink
from opcheck.judge.diagnosis.trial import Trial
from opcheck.judge.random_ops import DISTRIBUTION, SUPPORT
from opcheck.judge.verdict import Fault
from opcheck.spec.model import Spec

_MARGIN = 2  # times the evidence that fails a case, so that the shrunk one fails whatever is drawn
_OTHER_SEEDS = 2
_UNUSUAL = ("nan", "infinite", "above", "below")
_OF_CALLS = (simpler_calls.plainer_forms, simpler_calls.plainer_attrs, simpler_calls.shorter, simpler_calls.lower_rank)
_OF_VALUES = (simpler_values.plain_tensors, simpler_values.plain_upstream, simpler_values.fewer_odd_elements)


def depends_on_draws(fault: Fault) -> bool:
    return fault.wrong_numbers or fault.kind in (SUPPORT, DISTRIBUTION)


def shrunk(trial: Trial, case: Case, fault: Fault) -> tuple[Case, Fault]:
    def fails_clearly(candidate: Case) -> Fault | None:
        found = trial.fault(candidate, as_evidence=False)
        if found is None or found.kind == DISTRIBUTION:
            return found if found and found.severity >= min(_MARGIN, fault.severity) else None
        others = (replace(candidate, seed=(candidate.seed + 7919 * n) % SEEDS) for n in range(1, 1 + _OTHER_SEEDS))
        return found if all(trial.fault(other, as_evidence=False) for other in others) else None

    stages: list[Stage] = [partial(_drawing_as_much, stage) for stage in _OF_CALLS]
    # Fewer calls come first where the evidence allows, since they make every later trial cheap.
    stages = [partial(_fewer_calls, (64, 8)), *stages, *_OF_VALUES]
    if trial.support.limits.shapes:
        del stages[3:5]
    case, fault = shrink(trial, case, fault, stages, fails_clearly)
    return shrink(trial, case, fault, [partial(_fewer_calls, (2,))], fails_clearly)


def _fewer_calls(factors: tuple[int, ...], spec: Spec, case: Case, element: simpler_calls.Element) -> Iterator[Case]:
    yield from (replace(case, calls=case.calls // factor) for factor in factors if case.calls >= 2 * factor)


def _drawing_as_much(stage: Stage, spec: Spec, case: Case, element: simpler_calls.Element) -> Iterator[Case]:
    """A smaller call is made more often."""
    draws = case.calls * draws_of_a_call(spec, case)
    for candidate in stage(spec, case, element):
        if is_valid(spec, candidate):
            yield with_draws(spec, candidate, draws)


class ProbesByChance(Probes):
    """Lengths are left out of the condition, and so are ordinary values: a case needs them only to draw enough."""

    def condition(self) -> Condition:
        tests = [*self._attr_tests(), *self._form_tests(), *self._layout_tests()]
        if reach_of_case(self.spec, self.case, self.fault) != ORDINARY:
            tests += [test for test in self._value_tests() if test.name in _UNUSUAL]
        met = (test for test in tests if np.any(test.holds(self.spec, self.case)))
        return Condition(tuple(dict.fromkeys(met)))
