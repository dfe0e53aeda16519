"""Judges a random op: what it drew against the spec's distribution, and the rest as for any op, given those draws."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, place
from opcheck.cases.support import Support
from opcheck.core.arrays import Array, dtype_name, number_text
from opcheck.judge.conduct import form_faults, incident_faults
from opcheck.judge.uniformity import Departure, departures
from opcheck.judge.verdict import Fault, Verdict
from opcheck.oracle.base import Oracle
from opcheck.oracle.distribution import Steps, steps_of, uniforms_within
from opcheck.oracle.evaluation import Evaluation
from opcheck.spec.model import base_name

SUPPORT, DISTRIBUTION = "support", "distribution"
_NO_FORWARD = "the gradient of a random op depends on what its forward kernel drew, and there is none"


def judge_random(
    oracle: Oracle, support: Support, case: Case, outcome: Outcome, as_usual: Callable[[Case, Outcome], Verdict]
) -> Verdict:
    if outcome.ending is not Ending.RETURNED:
        return as_usual(case, outcome)
    if not outcome.outputs:
        return Verdict(judged=False, declined=_NO_FORWARD)
    evaluation = oracle.evaluate(support, case)
    if malformed := [fault for one in (outcome, outcome.repeat) if one for fault in _form_faults(evaluation, one)]:
        return Verdict([*{(fault.kind, fault.subject): fault for fault in malformed}.values()])
    key = oracle.spec.outputs[0].name
    samples = outcome.samples or {name: array[None] for name, array in outcome.outputs.items()}
    if not samples[key].size:
        return Verdict(list(incident_faults(outcome)))
    views = steps_of(evaluation, samples)
    if impossible := _impossible(evaluation, key, samples[key], views[0]):
        return Verdict([impossible, *incident_faults(outcome)], elements=samples[key].size)
    if oracle.spec.judges_drawn_values:
        verdict = as_usual(replace(case, uniforms=uniforms_within(views[0])), replace(outcome, repeat=None))
    else:
        verdict = Verdict(list(incident_faults(outcome)))
    if case.check == "forward":
        verdict.judged, verdict.elements = True, verdict.elements + samples[key].size
        verdict.faults.extend(_distribution_faults(case, key, samples[key], views))
        if 1 < len(samples[key]) < case.calls:
            verdict.notes.append("the kernel is slow, so it was called less often than planned; raise --timeout")
    return verdict


def _form_faults(evaluation: Evaluation, outcome: Outcome) -> Iterator[Fault]:
    for key, shape in evaluation.shapes.items():
        if key in outcome.outputs:
            yield from form_faults(key, outcome.outputs[key], shape, evaluation.output_dtypes[base_name(key)])


def _impossible(evaluation: Evaluation, key: str, drawn: Array, steps: Steps) -> Fault | None:
    if not (wrong := np.isnan(steps.below + steps.through)).any():
        return None
    assert evaluation.spec.definition.distribution is not None
    first = tuple(map(int, np.unravel_index(wrong.argmax(), wrong.shape)))
    value = f"{place(key, first[1:])} is {number_text(drawn[first], dtype_name(drawn))}"
    rule = evaluation.spec.definition.distribution.support or "possible"
    share = f"{np.count_nonzero(wrong)} of {wrong.size} draws"
    return Fault(SUPPORT, key, f"{value}{f' in call {first[0]}' * bool(first[0])}, and must be {rule} ({share})")


def _distribution_faults(case: Case, key: str, drawn: Array, views: list[Steps]) -> Iterator[Fault]:
    for number, steps in enumerate(views):
        if found := departures(*steps, case.seed, len(views)):
            label = f"{key}, by the spec's `cdf` number {number + 1}" if number else key
            said = _described(found, drawn, steps, is_of_values=not number)
            yield Fault(DISTRIBUTION, key, f"{label}: {said}", severity=found[0].severity)
            return


def _described(found: list[Departure], drawn: Array, steps: Steps, is_of_values: bool) -> str:
    """In terms of the values, where the test's own terms are far from them."""
    never_changes = len(drawn) > 1 and all(one.tobytes() == drawn[0].tobytes() for one in drawn[1:])
    if never_changes and (drawn[0] != drawn.flat[0]).any():
        return f"all {len(drawn)} calls drew the same values, as if the seed never advanced"
    below, through, _ = steps
    # A wrong share also makes draws agree, and shows in some places more than in others.
    worst = next((one for one in found if one.between and one.severity > found[0].severity / 2), found[0])
    if worst.between is None or not is_of_values:
        return worst.text
    lower, upper = (below == 0) & (through < 1), (below > 0) & (through == 1)
    if (total := np.count_nonzero(lower | upper)) and ((below == 0) | (through == 1)).all():
        expected = np.where(lower, through, below)[lower | upper].mean()
        if abs((share := np.count_nonzero(lower) / total) - expected) * total**0.5 > 3:
            example = f" (as {_range_text(drawn[lower])})" if lower.any() else ""
            shares = f"a share of {share:.4g} in {total} draws, expected {expected:.4g}"
            return f"the first of two outcomes{example} has {shares}"
    inside = drawn[(through > worst.between[0]) & (below < worst.between[1])]
    return worst.text + (f"; the values there are {_range_text(inside)}" if inside.size else "")


def _range_text(values: Array) -> str:
    wide = values.astype(np.float64) + 0.0
    low, high = (f"{end:.6g}" for end in (wide.min(), wide.max()))
    return low if low == high else f"{low} to {high}"
