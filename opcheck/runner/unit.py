"""One unit of work, an op, a check and a dtype, from its cases to its result."""

import contextlib
import time
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from opcheck import dtypes
from opcheck.cases.case import Case
from opcheck.cases.generate import Generator
from opcheck.cases.invalid import invalid_cases
from opcheck.cases.limits import Imposed
from opcheck.cases.support import Support
from opcheck.errors import InternalError, UsageError
from opcheck.oracle.evaluation import reference_of
from opcheck.results import Result
from opcheck.runner.examiner import Examiner, Standing
from opcheck.runner.kernel import Kernel
from opcheck.runner.replays import Replays
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.diagnosis.recorded import Recorded

_MISSING = {"grad": "no backward kernel", "grad2": "no second-order backward kernel"}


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
    return begin_unit(unit, kernel, settings).result


def begin_unit(unit: Unit, kernel: Kernel, settings: Settings, resumable: bool = False) -> Standing:
    standing = Standing.before(Result(kernel.loaded.info, unit.spec.op, unit.check, unit.reported_dtype))
    with accounted(standing.result, kernel):
        examiner = examiner_for(unit, kernel, settings, standing)
        if _can_be_checked(unit, examiner.support, standing.result):
            _examine(unit, examiner, settings)
            standing.learnt = examiner.causes.learnt() if resumable else None
    return standing


@contextlib.contextmanager
def accounted(result: Result, kernel: Kernel) -> Iterator[None]:
    """Puts the time that some work takes into its result, and likewise a fault in opcheck or the reference."""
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


def examiner_for(unit: Unit, kernel: Kernel, settings: Settings, standing: Standing) -> Examiner:
    """Turns the kernel to the unit's op."""
    spec, result = unit.spec, standing.result
    support = kernel.open(spec, unit.check, unit.imposed)
    kernel.refuses_declines = settings.require_supported and unit.check != "reject"
    result.limits = dict(support.limits.keys)
    if unit.check == "shape":
        support = support.for_inference()
    if unit.dtype in spec.framework_dtypes and support.forward:
        # A framework's own rule is that of its public API, which its legacy operators do not follow.
        support = replace(support, forward=support.forward.without(spec.axis_attr))
    if unit.budget and unit.dtype in dtypes.INEXACT and unit.check not in ("reject", "shape"):
        multiple, reason = unit.budget
        if spec.is_exact:
            standing.tally.note("exact, so no budget override applies")
        else:
            support = replace(support, budget_multiple=multiple)
            standing.tally.note(f"error budget overridden, times {multiple:g}: {reason}")
    variant = support.variants.get(unit.dtype)
    reference = reference_of(replace(spec, reference=spec.conventions[variant]) if variant else spec)
    result.conventions += [variant] if variant and variant not in result.conventions else []
    return Examiner(kernel, reference, support, standing, settings.shrink, settings.fail_fast)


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


def _can_be_checked(unit: Unit, support: Support, result: Result) -> bool:
    """Where it cannot, the result gets the reason."""
    if missing := _missing(unit, support):
        result.status, result.notes = "unsupported", [missing]
        result.stale = [recorded.line for recorded in unit.known if not recorded.may_pass]
        return False
    if unit.spec.example:
        from opcheck.specless.remarks import remarks_on, unusable

        result.notes += remarks_on(unit.spec)
        if reason := unusable(unit.spec, unit.check, unit.dtype):
            result.status, result.notes = "inconclusive", [reason]
            return False
    return True


def _examine(unit: Unit, examiner: Examiner, settings: Settings) -> None:
    replays = Replays(examiner, unit.known, unit.check, unit.dtype, settings.seed)
    replays.known()
    replays.regressions(unit.regressions)
    draws_cases = unit.draws_cases and not unit.saved
    if draws_cases:
        _explore(unit, examiner, settings)
    else:
        replays.saved(unit.saved)
    examiner.conclude(draws_cases)


def _explore(unit: Unit, examiner: Examiner, settings: Settings) -> None:
    spec, support, seed = unit.spec, examiner.support, settings.seed
    if spec.example:
        from opcheck.specless.cases import example_cases

        generator = Generator(spec, support, unit.check, unit.dtype, seed)
        examiner.explore(example_cases(examiner.reference, generator, settings.cases))
    elif unit.check == "reject":
        examiner.explore(invalid_cases(spec, support, unit.dtype, seed, settings.cases))
    elif unit.check == "shape":
        from opcheck.cases.shape_cases import shape_cases

        examiner.explore(shape_cases(spec, support, unit.dtype, seed, settings.cases))
        _note_fixed_arguments(unit, examiner)
    else:
        generator = Generator(spec, support, unit.check, unit.dtype, seed)
        examiner.explore(generator.cases(settings.cases))
        examiner.result.notes += generator.notes
        _note_fixed_arguments(unit, examiner)
        standing, tally = examiner.standing, examiner.tally
        can_go_on = standing.has_kernel and not (standing.is_stopped or tally.only_scalar_forms)
        if settings.large and unit.check != "grad2" and can_go_on:
            from opcheck.runner.large import LargeRun

            large = LargeRun(examiner.kernel, examiner.reference, support, examiner.causes, tally, examiner.judge)
            large.run(unit.check, unit.dtype, seed)


def _note_fixed_arguments(unit: Unit, examiner: Examiner) -> None:
    if unit.dtype in unit.spec.framework_dtypes:
        return
    forms = [form for inplace in (False, True) if (form := examiner.support.form(unit.check, inplace))]
    if fixed := [name for name in unit.spec.named_arguments if not any(name in form.arguments for form in forms)]:
        examiner.tally.note(f"not varied, because the kernel does not take it: {', '.join(fixed)}")
