"""Tries other cases for one fault, always by running the kernel."""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Protocol

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case, is_valid
from opcheck.cases.invalid import sole_broken_rule
from opcheck.cases.limits import Limits
from opcheck.cases.support import Support
from opcheck.judge.dispatch import judge
from opcheck.judge.verdict import Fault
from opcheck.oracle.base import Oracle

_SHORTEST_TRIAL_LIMIT = 0.25
_HANG_FACTOR = 20
_MOST_EVIDENCE, _LARGEST_EVIDENCE = 64, 2**17  # cases, and elements of one
STOPPING = ("crash", "timeout", "raises")  # the kinds of fault that leave a call without a result


class Caller(Protocol):
    """A kernel in a process that can be replaced."""

    timeout: float
    slowest: float

    @property
    def restarts_cheaply(self) -> bool: ...

    def restart(self) -> None: ...

    def call(self, case: Case, timeout: float | None = None) -> Outcome: ...


def fingerprint(case: Case) -> Hashable:
    arrays = (*case.inputs.items(), *case.upstream.items(), *case.directions.items())
    tensors = [(key, array.shape, array.dtype.str, hash(array.tobytes())) for key, array in arrays]
    forms = (
        case.scalars,
        case.shared,
        case.inplace,
        case.wrt,
        case.extra,
        case.rows,
        case.reused,
        case.calls,
        repr((case.lod, case.declared)),
    )
    return (*tensors, repr(sorted(case.attrs.items())), repr(sorted(case.layouts.items())), forms, case.modes)


class Trial:
    def __init__(
        self,
        kernel: Caller,
        oracle: Oracle,
        support: Support,
        target: Fault,
        unexplained: Callable[[Case, Fault], Fault | None],
    ) -> None:
        self.kernel, self.oracle, self.support, self.target = kernel, oracle, support, target
        self.spec = oracle.spec
        self._unexplained = unexplained
        self._calls_left, self._deadline = 0, 0.0
        self._was_judged = False
        self.evidence: deque[tuple[Case, Fault]] = deque(maxlen=_MOST_EVIDENCE)  # the latest cases that failed

    def allow(self, calls: int, seconds: float) -> None:
        """Caps the next stage, so that a kernel that is slow or wrong everywhere still gets a quick report."""
        self._calls_left, self._deadline = calls, time.monotonic() + seconds

    @property
    def is_spent(self) -> bool:
        return self._calls_left <= 0 or time.monotonic() > self._deadline

    def admits(self, case: Case) -> bool:
        """Whether the kernel may be given this case in the fault's check."""
        if not self.support.takes(self.spec, case):
            return False
        if case.check == "reject":
            return sole_broken_rule(self.spec, case) == self.target.subject
        return is_valid(self.spec, case)

    def faults(self, case: Case, fresh: bool = False, patient: bool = False) -> list[Fault]:
        """Every fault of the target's family."""
        self._calls_left -= 1
        kernel = self.kernel
        # After a write out of bounds, a later, harmless call may be the one that dies.
        if (fresh or self.target.kind == "crash") and kernel.restarts_cheaply:
            kernel.restart()
        # A trial that hangs need not be waited out: the case that is reported gets the whole limit again.
        hasty = max(_SHORTEST_TRIAL_LIMIT, _HANG_FACTOR * kernel.slowest)
        if self.target.kind != "timeout":
            hasty *= _HANG_FACTOR / 2
        limit = min(math.inf if patient else hasty, kernel.timeout + kernel.slowest)
        verdict = judge(self.oracle, self.support, case, kernel.call(case, limit))
        self._was_judged = verdict.judged and not any(fault.kind in STOPPING for fault in verdict.faults)
        return [fault for fault in verdict.faults if fault.family == self.target.family]

    def fault(self, case: Case, fresh: bool = False, patient: bool = False, as_evidence: bool = True) -> Fault | None:
        """The target's fault, outside the causes that are known already."""
        for fault in self.faults(case, fresh, patient):
            # The grade is that of what is left: beside a known failure, the rest may be only a warning.
            rest = self._unexplained(case, fault) if fault.subject == self.target.subject else None
            # At a smaller size the same mistake may only read out of bounds, which says less than a wrong value.
            if rest and rest.grade == self.target.grade and (rest.kind != "memory" or self.target.kind == "memory"):
                if as_evidence and case.size <= _LARGEST_EVIDENCE:
                    self.evidence.append((case, rest))
                return rest
        return None

    def passes_within(self, limits: Limits, case: Case) -> bool:
        """Whether the kernel's answer would be right if it had declared these limits."""
        outcome = self.kernel.call(case)
        declared = replace(outcome, conventions=(*outcome.conventions, *limits.conventions))
        verdict = judge(self.oracle, replace(self.support, limits=limits), case, declared)
        return verdict.judged and not verdict.faults

    def passes(self, case: Case, grades: tuple[str, ...] = ("fail",)) -> bool | None:
        """Whether the case is free of the target's family of faults; None if it cannot be tried."""
        if self.is_spent or not self.admits(case):
            return None
        if any(fault.grade in (*grades, self.target.grade) for fault in self.faults(case)):
            return False
        return True if self._was_judged or self.target.kind in STOPPING else None
