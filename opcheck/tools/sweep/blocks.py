"""The parts into which a sweep is cut, and what the two kinds of sweeper share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.profile import CHECK, Point
from opcheck.core.results import BackendInfo, Result
from opcheck.engine.kernel import Kernel
from opcheck.engine.replays import untaken
from opcheck.engine.unit import Unit, why_unsupported
from opcheck.judge.verdict import Fault
from opcheck.tools.sweep.diagnosis import Sighting
from opcheck.tools.sweep.domain import Domain
from opcheck.tools.sweep.tally import Element, Tally, empty_profile

HANG = 4  # a hang takes so long that it counts as this many crashes or exceptions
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
    sightings: list[Sighting] = field(default_factory=list)  # one for each of the result's findings
    trouble: int = 0  # its crashes, exceptions and hangs
    is_hopeless: bool = False  # the other blocks would end in the same way


class Sweeper(ABC):
    """Sweeps one worker's blocks of one op and dtype, which come in ascending order."""

    def __init__(self, block: Block, kernel: Kernel, support: Support) -> None:
        self.unit, self.domain, self.kernel = block.unit, block.domain, kernel
        self.oracle, self.support, self._variants, self._notes = block.unit.terms(support)
        self.tally = Tally(block.domain)
        self.done = Done(block.empty_result(kernel.loaded.info))
        self._found: list[tuple[int, Sighting]] = []
        self._reported: set[tuple[str, str]] = set()

    @abstractmethod
    def sweep(self, block: Block) -> None:
        """Adds to `tally` and `done`."""

    @abstractmethod
    def point(self, element: Element) -> Point: ...

    @abstractmethod
    def wrong_number(self, element: Element, fault: Fault) -> Sighting: ...

    @property
    def reference_is_no_wider(self) -> bool:
        """Known once the reference has been called."""
        is_64_bit = dtypes.real_part(self.unit.dtype) == "float64"
        return is_64_bit and not self.oracle.reference.takes_longdouble and not self.unit.spec.is_exact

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

    def report(self, index: int, fault: Fault, sighting: Callable[[], Sighting]) -> None:
        """Only the first fault of each kind is kept. The profile stands for the wrong numbers."""
        if (fault.kind, fault.subject) not in self._reported:
            self._reported.add((fault.kind, fault.subject))
            self._found.append((index, sighting()))

    def conclude(self, result: Result) -> None:
        profile, worst, tightest = self.tally.taken()
        profile.worst = self.point(worst) if worst else None
        if tightest:
            profile.tightest = point = self.point(tightest)
            if tightest.fault:
                self._found.insert(0, (point.index, self.wrong_number(tightest, tightest.fault)))
        profile.found_at, self.done.sightings = [index for index, _ in self._found], [one for _, one in self._found]
        result.findings = [one.finding for one in self.done.sightings]
        result.profile, result.cases = profile, sum(profile.histogram)
        if result.cases and not self.unit.spec.is_exact:
            result.budget_used = round(self.tally.budget_used, 3)
            result.notes += self._notes + [_NO_WIDER] * self.reference_is_no_wider

    def _missing(self) -> str | None:
        spec, narrowing = self.unit.spec, self.domain.narrowing
        inputs, inplace = dict.fromkeys(narrowing.bounds, np.zeros(())), self.support.forward is None
        case = Case(spec.op, "forward", inputs, dict(narrowing.attrs), inplace=inplace)
        return why_unsupported(self.unit, self.support) or untaken(spec, self.support, case)
