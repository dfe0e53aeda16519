"""What opcheck makes of the case: its faults, and the values that a script must expect."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, cast, dtype_name, plain
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case, case_dtype, gradient_name, second_gradient_name
from opcheck.cases.generate import Generator
from opcheck.cases.support import Support
from opcheck.checks.compare import excess, fail_ratio
from opcheck.checks.forward import ForwardCheck
from opcheck.checks.gradient import GradientCheck
from opcheck.checks.judge import judge
from opcheck.checks.second_gradient import SecondGradientCheck
from opcheck.checks.verdict import Fault
from opcheck.errors import UsageError
from opcheck.oracle.evaluation import Reference
from opcheck.oracle.expected import Expected, other_readings
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle
from opcheck.reproduce.standalone import agrees
from opcheck.runner.kernel import Kernel
from opcheck.spec.model import Spec

ATTEMPTS = 10  # a case may have been saved for failing now and then


@dataclass(frozen=True)
class Expectation:
    values: Array
    tolerance: Array | None
    judged: Array
    zero_sign: bool


@dataclass(frozen=True)
class Judgement:
    case: Case  # in the nearest form that the backend has
    outcome: Outcome
    faults: list[Fault]
    expectations: dict[str, Expectation]  # by subject
    is_intermittent: bool


def judgement_of(kernel: Kernel, spec: Spec, saved: Case, seed: int) -> Judgement:
    support = kernel.open(spec, saved.reported_check)
    case = support.adapted(spec, saved)
    form, dtype = support.form(case.check, case.inplace), case_dtype(spec, case)
    has_rule = dtype in spec.dtypes or dtype in support.variants or (dtype, dtype) in support.promotions
    if not form or dtype not in support.dtypes or not has_rule or (case.check == "reject" and not support.validates):
        raise UsageError(f"{kernel.choice.name} has no {case.check} check of {spec.op} in {dtype}")
    if support.buffers:
        raise UsageError("the kernel is handed buffers between guard zones, which a script does not rebuild")
    if lacking := form.lacks(spec, case):
        raise UsageError(f"{kernel.choice.name} does not take {', '.join(lacking)}")
    if case.check in GRADIENT_CHECKS:
        case = Generator(spec, support, case.check, dtype, seed).with_upstream(case)
    variant = support.variants.get(dtype)
    reference = Reference(replace(spec, reference=spec.conventions[variant]) if variant else spec)
    for attempt in range(1 if case.after else ATTEMPTS):  # noqa: B007
        verdict = judge(reference, support, case, outcome := kernel.call(case))
        while verdict.retry:
            case = verdict.retry
            verdict = judge(reference, support, case, outcome := kernel.call(case))
        if verdict.faults or kernel.slowest > 0.1:
            break
    if verdict.declined is not None:
        raise UsageError(f"{kernel.choice.name} declines it: {verdict.declined}")
    only_warns = {fault.grade for fault in verdict.faults} == {"warn"}
    expectations = {
        subject: _expectation(got, readings, 1 if only_warns else fail_ratio(readings[0].dtype))
        for subject, (got, readings) in _readings(reference, support, case, outcome).items()
    }
    return Judgement(case, outcome, verdict.faults, expectations, bool(verdict.faults and (attempt or outcome.repeat)))


def _readings(reference: Reference, support: Support, case: Case, outcome: Outcome) -> dict[str, Any]:
    """By subject, what the kernel gave, and the expected value followed by others that are as right."""
    if case.check == "reject":
        return {}
    forward = ForwardCheck(reference, support, case, outcome.conventions)
    others = [ForwardCheck(reference, support, c, ()) for c in other_readings(forward.evaluation, outcome.conventions)]
    found = {
        key: (outcome.outputs.get(key), [each.expected[key] for each in (forward, *others)]) for key in forward.expected
    }
    if case.check not in GRADIENT_CHECKS or outcome.ending is not Ending.RETURNED:
        return found
    seen: defaultdict[str, list[Expected]] = defaultdict(list)
    base: Any = GradientCheck if case.check == "grad" else SecondGradientCheck

    class Watched(base):  # type: ignore[misc]
        def _expected(self, oracle: GradientOracle, key: str, *more: Any) -> ExpectedGradient:
            gradient: ExpectedGradient = super()._expected(oracle, key, *more)
            seen[key].append(gradient.expected)
            return gradient

    likes = {key: case.inputs[key] for key in case.wanted_gradients} | (case.upstream if case.check == "grad2" else {})
    # A gradient of the wrong form has an expected value too.
    formed = {
        key: got if got is not None and (got.shape, got.dtype) == (like.shape, like.dtype) else np.zeros_like(like)
        for key, like in likes.items()
        for got in [outcome.gradients.get(key)]
    }
    Watched(reference, support, case, outcome.conventions, None).judge(Outcome(gradients=dict(formed)))
    for key, readings in seen.items():
        subject = gradient_name(key) if case.check == "grad" else second_gradient_name(case, key)
        found[subject] = formed[key], readings
    return found


def _expectation(got: Array | None, readings: list[Expected], ratio: float) -> Expectation:
    expected = readings[0]
    values, tolerance = cast(expected.value, expected.dtype), None
    judged = ~np.broadcast_to(expected.open, values.shape)
    if expected.budget is not None:
        rounding = abs(plain(values) - expected.value)
        bound = ratio * expected.budget + (0 if expected.slack is None else expected.slack) + rounding
        tolerance = np.where(np.isfinite(bound) & judged, bound, 0).astype(np.float64)
    if got is not None and got.shape == values.shape and dtype_name(got) == expected.dtype:
        # The script's rule is simpler than opcheck's, and must not blame what opcheck excuses.
        excesses = (excess(got, each) for each in readings)
        excused = np.any([np.ones(got.shape, bool) if each is None else each <= ratio for each in excesses], axis=0)
        judged = judged & ~(excused & ~agrees(got, values, tolerance, expected.zero_sign))  # type: ignore[no-untyped-call]
    return Expectation(values, tolerance, np.asarray(judged), expected.zero_sign and expected.dtype in dtypes.INEXACT)
