"""One unit of work, an op, a check and a dtype, from its cases to its result."""

import itertools
import time
import traceback
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from opcheck import dtypes
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import GRADIENT_CHECKS, Case
from opcheck.cases.generate import Generator
from opcheck.cases.invalid import invalid_cases
from opcheck.cases.limits import Imposed
from opcheck.cases.support import Support
from opcheck.checks.judge import judge
from opcheck.checks.verdict import Fault, Verdict
from opcheck.diagnosis.causes import Causes
from opcheck.diagnosis.trial import STOPPING
from opcheck.errors import InternalError, UsageError
from opcheck.oracle.evaluation import reference_of
from opcheck.results import Result
from opcheck.runner.kernel import Kernel
from opcheck.runner.tally import Tally
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.diagnosis.recorded import Recorded

_MISSING = {"grad": "no backward kernel", "grad2": "no second-order backward kernel"}
_BATCH = 48
_BATCH_ELEMENTS = 2_000_000
_REPLAYS = 10
_CHANCES = 30  # replays of a known failure that has no condition


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    cases: int | None = None
    timeout: float = 10.0
    shrink: bool = True
    fail_fast: bool = False
    require_supported: bool = False
    large: bool = False


@dataclass(frozen=True)
class Unit:
    spec: Spec
    check: str
    dtype: str
    saved: tuple[Case, ...] = ()  # judged in place of generated cases
    imposed: Imposed = field(default_factory=Imposed)
    budget: tuple[float, str] | None = None  # a multiple of the error budgets, and its reason
    known: tuple["Recorded", ...] = ()
    regressions: tuple[tuple[str, Case], ...] = ()  # by file name; judged before the generated cases
    draws_cases: bool = True

    @property
    def reported_dtype(self) -> str | None:
        return None if self.check == "shape" else self.dtype


def run_unit(unit: Unit, kernel: Kernel, settings: Settings) -> Result:
    started = time.perf_counter()
    result = Result(kernel.loaded.info, unit.spec.op, unit.check, unit.reported_dtype)
    try:
        with np.errstate(all="ignore"):
            _UnitRun(unit, kernel, settings, result).run()
    except UsageError:
        raise
    except Exception as error:
        result.status = "error"
        result.error = str(error) if isinstance(error, InternalError) else traceback.format_exc()
        kernel.restart()
    result.seconds = round(time.perf_counter() - started, 4)
    return result


def _missing(unit: Unit, support: Support) -> str | None:
    if unit.check == "shape" and not support.offers("shape"):
        return "no shape rule"
    if not support.offers(unit.check):
        return _MISSING.get(unit.check, "no kernel") if support.offers("forward") else "no kernel"
    if unit.check == "reject" and not support.validates:
        return "the kernel is given valid input only"
    has_rule = unit.dtype in unit.spec.dtypes or unit.dtype in support.variants
    if unit.dtype in support.dtypes and (has_rule or (unit.dtype, unit.dtype) in support.promotions):
        return None
    return "outside the kernel's dtypes" if support.limits.dtypes else "no kernel for this dtype"


class _UnitRun:
    def __init__(self, unit: Unit, kernel: Kernel, settings: Settings, result: Result) -> None:
        self.unit, self.spec, self.kernel, self.settings, self.result = (
            unit,
            unit.spec,
            kernel,
            settings,
            result,
        )
        self.support = kernel.open(unit.spec, unit.check, unit.imposed)
        kernel.refuses_declines = settings.require_supported and unit.check != "reject"
        result.limits = dict(self.support.limits.keys)
        if unit.check == "shape":
            self.support = self.support.for_inference()
        if unit.dtype in self.spec.framework_dtypes and self.support.forward:
            # A framework's own rule is that of its public API, which its legacy operators do not follow.
            self.support = replace(self.support, forward=self.support.forward.without(self.spec.axis_attr))
        self.tally = Tally(result)
        if unit.budget and unit.dtype in dtypes.INEXACT and unit.check not in ("reject", "shape"):
            self._override_budget(*unit.budget)
        variant = self.support.variants.get(unit.dtype)
        self.reference = reference_of(
            replace(self.spec, reference=self.spec.conventions[variant]) if variant else self.spec
        )
        result.conventions += [variant] if variant else []
        self.causes = Causes(kernel, self.reference, self.support, settings.shrink)
        self._tried = self._is_stopped = False
        self.warnings: dict[tuple[str, str], tuple[Case, Fault, Sequence[Case]]] = {}

    def _override_budget(self, multiple: float, reason: str) -> None:
        if self.spec.is_exact:
            self.tally.note("exact, so no budget override applies")
        else:
            self.support = replace(self.support, budget_multiple=multiple)
            self.tally.note(f"error budget overridden, times {multiple:g}: {reason}")

    def run(self) -> None:
        unit, settings = self.unit, self.settings
        if missing := _missing(unit, self.support):
            self.result.status, self.result.notes = "unsupported", [missing]
            self.result.stale = [recorded.line for recorded in unit.known if not recorded.may_pass]
            return
        if self.spec.example:
            from opcheck.specless.remarks import remarks_on, unusable

            self.result.notes += remarks_on(self.spec)
            if reason := unusable(self.spec, unit.check, unit.dtype):
                self.result.status, self.result.notes = "inconclusive", [reason]
                return
        self._replay_known()
        self._replay_regressions()
        if unit.saved or not unit.draws_cases:
            self._replay()
        elif self.spec.example:
            from opcheck.specless.cases import example_cases

            generator = Generator(self.spec, self.support, unit.check, unit.dtype, settings.seed)
            self._explore(example_cases(self.reference, generator, settings.cases))
        elif unit.check == "reject":
            self._explore(invalid_cases(self.spec, self.support, unit.dtype, settings.seed, settings.cases))
        elif unit.check == "shape":
            from opcheck.cases.shape_cases import shape_cases

            self._explore(shape_cases(self.spec, self.support, unit.dtype, settings.seed, settings.cases))
            self._note_fixed_arguments()
        else:
            generator = Generator(self.spec, self.support, unit.check, unit.dtype, settings.seed)
            self._explore(generator.cases(settings.cases))
            self.result.notes += generator.notes
            self._note_fixed_arguments()
            if settings.large and unit.check != "grad2" and self._tried and not self.tally.only_scalar_forms:
                from opcheck.runner.large import LargeRun

                large = LargeRun(self.kernel, self.reference, self.support, self.causes, self.tally, self._judge)
                large.run(unit.check, unit.dtype, settings.seed)
        self._conclude()

    def _explore(self, cases: Iterable[Case]) -> None:
        again: deque[Case] = deque()
        for case, outcome, history in self._outcomes(iter(cases), again):
            if self.tally.only_scalar_forms and not case.scalars:
                self.result.declined += 1
                continue
            verdict = self._judge(case, outcome)
            self.tally.count(verdict)
            if outcome.ending is Ending.UNSUPPORTED and self.support.declines_by_dtype and not self._tried:
                if not self._has_forward_kernel(case):
                    return
                self.tally.only_scalar_forms = True
            self._tried = True
            if not verdict.faults and not verdict.retry:
                continue
            self._diagnose(case, verdict, list(history))
            if verdict.retry:
                again.append(verdict.retry)
            elif any(fault.kind in STOPPING for fault in verdict.faults):
                rest = self.causes.runnable(case, STOPPING)
                again.extend([rest] if rest and rest is not case else [])
            if self.causes.is_full:
                self.tally.note("stopped early with this many findings; more may hide behind them")
            if self.causes.is_full or (self.settings.fail_fast and self.causes.has_new_failure):
                self._is_stopped = True
                return

    def _diagnose(self, case: Case, verdict: Verdict, history: Sequence[Case]) -> None:
        for fault in verdict.faults:
            if fault.grade == "fail":
                self.causes.diagnose(case, fault, history)
            else:
                self._keep_worst(case, fault, history)

    def _has_forward_kernel(self, declined: Case) -> bool:
        """A backward that is missing for tensors may exist for a Python number, which has kernels of its own."""
        if declined.check not in GRADIENT_CHECKS or not self.support.scalar_operands:
            return False
        forward = replace(declined, check="forward", upstream={}, directions={})
        return self.kernel.call(forward).ending is not Ending.UNSUPPORTED

    def _outcomes(self, cases: Iterator[Case], again: deque[Case]) -> Iterator[tuple[Case, Outcome, Iterable[Case]]]:
        """Each case's outcome, with the calls that its process had made before."""
        drawn: deque[Case] = deque()

        def draw_ahead() -> None:
            room = _BATCH_ELEMENTS - sum(case.size for case in drawn)
            while len(drawn) < _BATCH and room > 0 and (case := next(cases, None)):
                drawn.append(case)
                room -= case.size

        draw_ahead()
        while waiting := again or drawn:
            batch = [runnable for case in waiting if (runnable := self.causes.runnable(case))]
            waiting.clear()
            if not batch:
                draw_ahead()
                continue
            before = self.kernel.history.cases()
            outcomes = self.kernel.call_many(batch, meanwhile=draw_ahead)
            again.extend(batch[len(outcomes) :])
            for position, (case, outcome) in enumerate(zip(batch, outcomes, strict=False)):
                yield case, outcome, itertools.chain(before, batch[:position])

    def _keep_worst(self, case: Case, fault: Fault, history: Sequence[Case]) -> None:
        rest = self.causes.unexplained(case, fault)
        worst = self.warnings.get(key := (fault.family, fault.subject))
        if rest and (worst is None or rest.severity > worst[1].severity):
            self.warnings[key] = case, rest, history

    def _replay(self) -> None:
        for saved in self.unit.saved:
            case, verdict = self._replayed(saved)
            self.tally.count(verdict)
            for fault in verdict.faults:
                self.causes.record(case, fault)

    def _replay_known(self) -> None:
        """Each record whose case still fails goes on to explain the failures within its condition."""
        replays = []
        for recorded in self.unit.known:
            turns = _CHANCES if recorded.condition is None else _REPLAYS
            case, verdict = self._replayed(recorded.case, turns, hangs="timeout" in recorded.kinds)
            replays.append((case, verdict))
            fault = next(filter(recorded.is_shown_by, verdict.faults), None)
            if fault or recorded.may_pass:
                self.causes.expect(recorded, fault)
            else:
                self.result.stale.append(recorded.line)
        for case, verdict in replays:
            self.tally.count(verdict)
            self._diagnose(case, verdict, ())

    def _replay_regressions(self) -> None:
        for name, saved in self.unit.regressions:
            if not (runnable := self.causes.runnable(saved)):
                continue
            case, verdict = self._replayed(runnable)
            self.tally.count(verdict)
            if verdict.declined is not None:
                self.tally.note(f"the regression case {name} was not run: {verdict.declined}")
            elif any(fault.grade == "fail" and self.causes.is_new(case, fault) for fault in verdict.faults):
                self.tally.note(f"the regression case {name} fails")
            self._diagnose(case, verdict, ())

    def _replayed(self, saved: Case, turns: int = _REPLAYS, hangs: bool = False) -> tuple[Case, Verdict]:
        case = self.support.adapted(self.spec, saved)
        case = self._filler.with_upstream(case) if case.check in GRADIENT_CHECKS else case
        form = self.support.form(case.check, case.inplace)
        if lacking := form.lacks(self.spec, case) if form else ["this call form"]:
            return case, Verdict(judged=False, declined=f"the kernel does not take {', '.join(lacking)}")
        if limit := self.support.limits.refusal(self.spec, case):
            return case, Verdict(judged=False, declined=f"the case breaks the kernel's limits: {limit}")
        if self.kernel.restarts_cheaply:
            self.kernel.restart()
        # Several times, because a case may have been saved for failing now and then.
        for _ in range(1 if case.after else turns):
            # A hang that is expected does not get the longer limit of a first call.
            verdict = self._judge(case, self.kernel.call(case, self.kernel.timeout if hangs else None))
            while verdict.retry:
                verdict = self._judge(verdict.retry, self.kernel.call(verdict.retry))
            if verdict.faults or (self.kernel.slowest > 0.1 and not self.unit.known):
                break
        # A saved case that rightly ends in an error or in any value has shown that the process survives it.
        verdict.judged = verdict.declined is None
        return case, verdict

    @cached_property
    def _filler(self) -> Generator:
        """Draws what saved cases lack."""
        return Generator(self.spec, self.support, self.unit.check, self.unit.dtype, self.settings.seed)

    def _judge(self, case: Case, outcome: Outcome) -> Verdict:
        for name in outcome.conventions:
            if name not in self.result.conventions:
                self.result.conventions.append(name)
        return judge(
            self.reference, self.support, case, outcome, lambda fault: not self.causes.unexplained(case, fault)
        )

    def _note_fixed_arguments(self) -> None:
        if self.unit.dtype in self.spec.framework_dtypes:
            return
        forms = [form for inplace in (False, True) if (form := self.support.form(self.unit.check, inplace))]
        if fixed := [name for name in self.spec.named_arguments if not any(name in form.arguments for form in forms)]:
            self.tally.note(f"not varied, because the kernel does not take it: {', '.join(fixed)}")

    def _conclude(self) -> None:
        # Warnings come last, when it is known which of them are the edge of a failure.
        for case, fault, history in self.warnings.values() if not self._is_stopped else ():
            self.causes.diagnose(case, fault, history)
        self.result.findings = self.causes.findings()
        if self.kernel.choice.is_file and (printed := self.kernel.last_printed_line()):
            self.tally.note(f"the kernel printed output, last: {printed}")
        self.tally.conclude(draws_cases=self.unit.draws_cases and not self.unit.saved)
