"""The parts into which a sweep is cut, and what the two kinds of sweeper share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from opcheck import dtypes
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.checks.verdict import Fault
from opcheck.oracle.evaluation import reference_of
from opcheck.results import BackendInfo, Finding, Result
from opcheck.runner.kernel import Kernel
from opcheck.runner.unit import Unit
from opcheck.sweep.domain import Domain
from opcheck.sweep.measuring import Meter
from opcheck.sweep.profile import CHECK, Point
from opcheck.sweep.tally import Element, Tally, empty_profile

HANG = 4  # how many crashes or exceptions a hang counts as, for the time that it takes
_NO_WIDER = "the reference is no more precise than float64, so errors that mpmath did not measure include its own"


@dataclass(frozen=True)
class Block:
    position: int  # of its op and dtype in the plan
    unit: Unit
    domain: Domain
    start: int
    stop: int

    def empty_result(self, backend: BackendInfo) -> Result:
        op, dtype = self.unit.spec.op, self.unit.dtype
        return Result(backend, op, CHECK, dtype, position=self.position, profile=empty_profile(self.domain))


@dataclass
class Done:
    result: Result
    trouble: int = 0  # what crashes, exceptions and hangs it met
    is_hopeless: bool = False  # the other blocks would end in the same way


class Sweeper(ABC):
    """Serves one worker for the blocks of one op and dtype, which come in ascending order."""

    def __init__(self, block: Block, kernel: Kernel, support: Support) -> None:
        unit, spec = block.unit, block.unit.spec
        self.position, self.unit, self.domain, self.kernel = block.position, unit, block.domain, kernel
        self._notes: list[str] = []
        if unit.budget and not spec.is_exact:
            support = replace(support, budget_multiple=unit.budget[0])
            self._notes.append(f"error budget overridden, times {unit.budget[0]:g}: {unit.budget[1]}")
        variant = support.variants.get(unit.dtype)
        self.support, self._variants = support, [variant] if variant else []
        self.reference = reference_of(replace(spec, reference=spec.conventions[variant]) if variant else spec)
        self.meter = Meter(self.reference, support, dict(block.domain.narrowing.attrs))
        self.tally = Tally(block.domain)
        self.done = Done(block.empty_result(kernel.loaded.info))
        self._found: list[tuple[int, Finding]] = []
        self._reported: set[tuple[str, str]] = set()

    @abstractmethod
    def sweep(self, block: Block) -> None:
        """Adds to `tally` and `done`."""

    @abstractmethod
    def point(self, element: Element) -> Point: ...

    @abstractmethod
    def wrong_number(self, element: Element, point: Point) -> Finding: ...

    @property
    def reference_is_no_wider(self) -> bool:
        """Known once the reference has been called."""
        is_64_bit = dtypes.real_part(self.unit.dtype) == "float64"
        return is_64_bit and not self.reference.takes_longdouble and not self.unit.spec.is_exact

    def run(self, block: Block) -> Done:
        done = self.done = Done(block.empty_result(self.kernel.loaded.info))
        done.result.limits, self._found = dict(self.support.limits.keys), []
        if missing := self._missing():
            self.count_declined(block.stop - block.start, missing)
            done.is_hopeless = True
        else:
            self.sweep(block)
            self.conclude(done.result)
        return done

    def count_declined(self, count: int, reason: str) -> None:
        result = self.done.result
        result.notes += [] if result.declined else [reason]
        result.declined += count

    def count_conventions(self, names: Collection[str]) -> None:
        self.done.result.conventions = sorted({*self.done.result.conventions, *names, *self._variants})

    def count_stop(self, fault: Fault) -> None:
        self.done.trouble += HANG if fault.kind == "timeout" else 1

    def report(self, index: int, fault: Fault, find: Callable[[], Finding]) -> None:
        """Only the first of its kind is worth the calls that a finding takes."""
        if (fault.kind, fault.subject) not in self._reported:
            self._reported.add((fault.kind, fault.subject))
            self._found.append((index, find()))

    def conclude(self, result: Result) -> None:
        profile, worst, tightest = self.tally.taken()
        profile.worst = self.point(worst) if worst else None
        if tightest:
            profile.tightest = point = self.point(tightest)
            if point.share > 1:
                self._found.insert(0, (point.index, self.wrong_number(tightest, point)))
        profile.found_at, result.findings = [index for index, _ in self._found], [one for _, one in self._found]
        result.profile, result.cases = profile, sum(profile.histogram)
        if result.cases and not self.unit.spec.is_exact:
            result.budget_used = round(self.meter.record, 3)
            result.notes += self._notes + [_NO_WIDER] * self.reference_is_no_wider

    def _missing(self) -> str | None:
        support, spec, narrowing = self.support, self.unit.spec, self.domain.narrowing
        if not (form := support.forward or support.inplace):
            return "no kernel"
        if self.unit.dtype not in support.dtypes:
            return "outside the kernel's dtypes" if support.limits.dtypes else "no kernel for this dtype"
        inputs = dict.fromkeys(narrowing.bounds, np.zeros(()))
        lacking = form.lacks(spec, Case(spec.op, "forward", inputs, dict(narrowing.attrs)))
        return f"the kernel does not take {', '.join(lacking)}" if lacking else None
