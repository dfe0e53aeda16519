"""One unit of work, an op, a check and a dtype, from its cases to its result."""

import contextlib
import itertools
import math
import time
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.limits import Imposed
from opcheck.cases.sharing import Share
from opcheck.cases.source import Sampling, Source, StrataSource
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.errors import InternalError, UsageError
from opcheck.core.reaches import REACHES
from opcheck.core.results import NO_KERNEL, BackendInfo, Result
from opcheck.engine.examiner import Examiner, UnitState
from opcheck.engine.kernel import Kernel
from opcheck.engine.replays import Replays
from opcheck.judge.diagnosis.causes import Causes
from opcheck.oracle.base import DeclaredOracle, MakeOracle, Oracle
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.judge.diagnosis.recorded import Recorded

_SEEDS_FOR_A_RECORD = 4
_SHAPES_DRAWN_AGAIN = 3
_FIRST_BATCHES = (1, 6)  # cases; a kernel that is plainly wrong is spared the rest
_MISSING = {"grad": "no backward kernel", "grad2": "no second-order backward kernel", "jvp": "no forward mode"}


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    cases: int | None = None
    timeout: float = 10.0
    shrink: bool = True
    fail_fast: bool = False
    require_supported: bool = False
    large: bool = False
    records: bool = False  # the findings will become known failures, which must hold at other seeds too
    largest_kept: float = math.inf  # elements of a finding's case; of a larger one only the shapes are kept
    fail_on: str = REACHES[-1]  # a failure beyond this reach is a warning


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
    stops_at_first_failure: bool = False  # unlike `Settings.fail_fast`, it lets the job's other units go on
    source: Source = field(default_factory=StrataSource)
    oracle: MakeOracle = DeclaredOracle
    dtypes_run: tuple[str, ...] = ()  # all those in which the job makes this check of the op

    @property
    def reported_dtype(self) -> str | None:
        return None if self.check == "shape" else self.dtype

    def perform(self, kernel: Kernel, settings: Settings) -> Result:
        return run_unit(self, kernel, settings)

    def lost(self, backend: BackendInfo, cause: str) -> Result:
        return Result(backend, self.spec.op, self.check, self.reported_dtype, "error", error=cause)

    def terms(self, support: Support) -> "Terms":
        """The oracle and the budgets for this unit, given what the kernel supports and what the config overrides."""
        spec, notes = self.spec, []
        if self.check == "shape":
            support = support.for_inference()
        if self.dtype in spec.dtype_rules.framework_only and support.forward and not support.limits.variants:
            # A framework's own rule is that of its public API, which its legacy operators do not follow.
            support = replace(support, forward=support.forward.without(spec.axis_attr))
        if self.budget and self.dtype in dtypes.INEXACT and self.check not in ("reject", "shape"):
            multiple, reason = self.budget
            if spec.is_exact:
                notes.append("exact, so no budget override applies")
            else:
                support = replace(support, budget_multiple=multiple)
                notes.append(f"error budget overridden, times {multiple:g}: {reason}")
        if variant := support.variants.get(self.dtype):
            spec = spec.with_reference(spec.definition.conventions[variant])
        return Terms(self.oracle(spec), support, [variant] if variant else [], notes)


class Terms(NamedTuple):
    oracle: Oracle
    support: Support
    conventions: list[str]  # those that chose another reference
    notes: list[str]


def run_unit(unit: Unit, kernel: Kernel, settings: Settings) -> Result:
    return begin_unit(unit, kernel, settings).result


def begin_unit(unit: Unit, kernel: Kernel, settings: Settings, resumable: bool = False) -> UnitState:
    state = UnitState.before(Result(kernel.loaded.info, unit.spec.op, unit.check, unit.reported_dtype))
    with accounted(state.result, kernel):
        examiner = examiner_for(unit, kernel, settings, state)
        if _can_be_checked(unit, examiner):
            _examine(unit, examiner, settings)
            state.known_causes = examiner.causes.known() if resumable else None
    return state


def replays_for(unit: Unit, kernel: Kernel, settings: Settings) -> Replays:
    """For a tool that needs a saved case's verdict, not a result. Raises UsageError if the unit cannot be checked."""
    result = Result(kernel.loaded.info, unit.spec.op, unit.check, unit.reported_dtype)
    examiner = examiner_for(unit, kernel, settings, UnitState.before(result))
    if not _can_be_checked(unit, examiner):
        check = f"{unit.check} check of {unit.spec.op} in {unit.dtype}"
        raise UsageError(f"{kernel.choice.name} has no {check}: {result.notes[0]}")
    return Replays(examiner, unit.known, unit.check, unit.dtype, settings.seed)


@contextlib.contextmanager
def accounted(result: Result, kernel: Kernel) -> Iterator[None]:
    """Adds the time spent to the result. An exception in opcheck or the reference becomes the status `error`."""
    started = time.perf_counter()
    try:
        with np.errstate(all="ignore"):
            yield
    except UsageError:
        raise
    except Exception as error:
        result.status = "error"
        result.error = str(error) if isinstance(error, InternalError) else traceback.format_exc()
        kernel.restart()
    result.seconds = round(result.seconds + time.perf_counter() - started, 4)


def examiner_for(unit: Unit, kernel: Kernel, settings: Settings, state: UnitState) -> Examiner:
    """Opens the unit's op in the kernel's process."""
    result = state.result
    oracle, support, conventions, notes = unit.terms(kernel.open(unit.spec, unit.check, unit.imposed))
    kernel.refuses_declines = settings.require_supported and unit.check != "reject"
    result.limits = dict(support.limits.keys)
    result.conventions += [name for name in conventions if name not in result.conventions]
    for note in notes:
        state.tally.note(note)
    stops = settings.fail_fast or unit.stops_at_first_failure
    causes = Causes(kernel, oracle, support, settings.shrink, settings.fail_on)
    causes.largest_kept = settings.largest_kept
    examiner = Examiner(kernel, oracle, support, state, causes, stops)
    examiner.ends_at_plain_failure = unit.source.ends_at_plain_failure and not settings.records
    return examiner


def why_unsupported(unit: Unit, support: Support) -> str | None:
    if unit.check == "shape" and not support.offers("shape"):
        return "no shape rule"
    if not support.offers(unit.check):
        return _MISSING.get(unit.check, NO_KERNEL) if support.offers("forward") else NO_KERNEL
    if unit.check == "grad2" and unit.spec.is_random:
        return "a second-order call does not show what a random op drew"
    if unit.check == "reject" and not support.validates:
        return "the kernel is given valid input only"
    has_rule = unit.dtype in unit.spec.dtypes or unit.dtype in support.variants
    if unit.dtype in support.dtypes and (has_rule or (unit.dtype, unit.dtype) in support.promotions):
        return None
    return "outside the kernel's dtypes" if support.limits.dtypes else "no kernel for this dtype"


def _can_be_checked(unit: Unit, examiner: Examiner) -> bool:
    """If not, the result gets its status, and the reason as a note."""
    result = examiner.result
    if missing := why_unsupported(unit, examiner.support):
        result.status, result.notes = "unsupported", [missing]
        result.stale = [recorded.line for recorded in unit.known if not recorded.may_pass]
        return False
    if reason := examiner.oracle.cannot_judge(unit.check, unit.dtype):
        result.status, result.notes = "inconclusive", [reason]
        return False
    result.notes += examiner.oracle.remarks()
    return True


def _examine(unit: Unit, examiner: Examiner, settings: Settings) -> None:
    replays = Replays(examiner, unit.known, unit.check, unit.dtype, settings.seed)
    replays.known(unit.source)
    replays.regressions(unit.regressions)
    draws_cases = unit.draws_cases and not unit.saved
    if draws_cases:
        _explore(unit, examiner, settings)
    else:
        replays.saved(unit.saved)
    examiner.conclude(draws_cases)
    if settings.records and draws_cases:
        from opcheck.engine.answers import Answers

        Answers(examiner, unit.source, unit.check, unit.dtype).summarise(examiner.result.findings, settings.cases)


def _explore(unit: Unit, examiner: Examiner, settings: Settings) -> None:
    support = examiner.support
    supported = tuple(name for name in unit.dtypes_run if not why_unsupported(replace(unit, dtype=name), support))
    share = Share.of(unit.dtype, supported if settings.cases is None else ())
    sampling = Sampling(unit.spec, support, unit.check, unit.dtype, settings.seed, share=share)
    acceptance = examiner.tally.acceptance = unit.source.acceptance()
    cases = iter(unit.source.cases(sampling, settings.cases))
    for count in (*_FIRST_BATCHES * unit.source.ends_at_plain_failure, None):
        examiner.explore(() if examiner.state.is_stopped else itertools.islice(cases, count))
    if settings.cases is None and _can_go_on(examiner):
        _explore_longest(unit, examiner, sampling)
    examiner.result.notes += sampling.notes
    if acceptance:
        if settings.cases is None and _can_go_on(examiner) and (point := acceptance.point_to_draw_at()):
            examiner.explore(unit.source.cases_at(sampling, point))
    elif unit.check not in ("reject", "shape") and examiner.result.declined > examiner.result.cases > 0:
        _draw_what_it_accepts(unit, examiner, sampling, settings.cases)
    for turn in range(1, 1 + _SEEDS_FOR_A_RECORD * settings.records):
        if examiner.causes.findings() and not examiner.state.is_stopped:
            other = replace(sampling, seed=settings.seed - (turn << 64), notes=[])
            examiner.explore(unit.source.cases(other, settings.cases))
    if unit.check != "reject":
        _note_fixed_arguments(unit, examiner)
    if settings.large and unit.check in ("forward", "grad") and not unit.spec.is_random and _can_go_on(examiner):
        from opcheck.engine.large import LargeRun

        large = LargeRun(
            examiner.kernel, examiner.oracle, examiner.support, examiner.causes, examiner.tally, examiner.judge
        )
        large.run(unit.check, unit.dtype, settings.seed)


def _can_go_on(examiner: Examiner) -> bool:
    return examiner.state.has_kernel and not (examiner.state.is_stopped or examiner.tally.only_scalar_forms)


def _explore_longest(unit: Unit, examiner: Examiner, sampling: Sampling) -> None:
    cases = unit.source.longest(sampling)
    if not examiner.is_slow:
        examiner.explore(cases)
    elif next(iter(cases), None):
        examiner.tally.note("no axis past 2**16 was tried, since the kernel is slow; raise --timeout")


def _draw_what_it_accepts(unit: Unit, examiner: Examiner, sampling: Sampling, count: int | None) -> None:
    """The few cases that a kernel has not declined say little. So it gets every stratum again, at their shapes."""
    result, support, tally = examiner.result, examiner.support, examiner.tally
    if examiner.state.is_stopped or tally.only_scalar_forms or support.limits.shapes or not tally.accepted_shapes:
        return
    tally.settle_declined_share()
    before, largest = result.cases, sorted(tally.accepted_shapes, key=lambda call: -sum(math.prod(s) for _, s in call))
    for number, shapes in enumerate(largest[:_SHAPES_DRAWN_AGAIN], 1):
        narrowed = replace(support, limits=replace(support.limits, shapes=(dict(shapes),)))
        other = replace(sampling, support=narrowed, seed=sampling.seed - (number << 96), notes=[])
        with contextlib.suppress(UsageError):  # the shapes went with attributes that no stratum draws again
            examiner.explore(() if examiner.state.is_stopped else unit.source.cases(other, count))
    if result.cases > before:
        tally.note("most cases were declined, so more were drawn at the shapes that were accepted")


def _note_fixed_arguments(unit: Unit, examiner: Examiner) -> None:
    if unit.dtype in unit.spec.dtype_rules.framework_only and not examiner.support.limits.variants:
        return
    forms = [form for inplace in (False, True) if (form := examiner.support.form(unit.check, inplace))]
    if fixed := [name for name in unit.spec.named_arguments if not any(name in form.arguments for form in forms)]:
        examiner.tally.note(f"not varied, because the kernel does not take it: {', '.join(fixed)}")
