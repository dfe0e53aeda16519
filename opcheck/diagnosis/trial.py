"""Tries other cases for one fault, always by running the kernel."""

import math
import time
from collections.abc import Callable, Hashable
from typing import Protocol

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case, is_valid
from opcheck.cases.invalid import sole_broken_rule
from opcheck.cases.support import Support
from opcheck.checks.judge import judge
from opcheck.checks.verdict import Fault
from opcheck.oracle.evaluation import Reference

_SHORTEST_TRIAL_LIMIT = 0.25
_HANG_FACTOR = 20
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
    forms = (case.scalars, case.shared, case.inplace, case.wrt, case.extra, case.rows, repr((case.lod, case.declared)))
    return (*tensors, repr(sorted(case.attrs.items())), repr(sorted(case.layouts.items())), forms)


class Trial:
    def __init__(
        self,
        kernel: Caller,
        reference: Reference,
        support: Support,
        target: Fault,
        unexplained: Callable[[Case, Fault], Fault | None],
    ) -> None:
        self.kernel, self.reference, self.support, self.target = kernel, reference, support, target
        self.spec = reference.spec
        self._unexplained = unexplained
        self._calls_left, self._deadline = 0, 0.0
        self._was_judged = False

    def allow(self, calls: int, seconds: float) -> None:
        """Caps the next stage, so that a kernel that is slow or wrong everywhere still gets a quick report."""
        self._calls_left, self._deadline = calls, time.monotonic() + seconds

    @property
    def is_spent(self) -> bool:
        return self._calls_left <= 0 or time.monotonic() > self._deadline

    def admits(self, case: Case) -> bool:
        """Whether the kernel may be given this case in the fault's check."""
        form = self.support.form(case.check, case.inplace)
        if form is None or form.lacks(self.spec, case) or self.support.limits.refusal(self.spec, case):
            return False
        if case.check == "reject":
            return sole_broken_rule(self.spec, case) == self.target.subject
        return is_valid(self.spec, case)

    def faults(self, case: Case, fresh: bool = False, patient: bool = False) -> list[Fault]:
        """Every fault of the target's family."""
        self._calls_left -= 1
        kernel = self.kernel
        # After a write out of bounds, an innocent call may be the one that dies.
        if (fresh or self.target.kind == "crash") and kernel.restarts_cheaply:
            kernel.restart()
        # A trial that hangs need not be waited out: the case that is reported gets the whole limit again.
        hasty = max(_SHORTEST_TRIAL_LIMIT, _HANG_FACTOR * kernel.slowest)
        if self.target.kind != "timeout":
            hasty *= _HANG_FACTOR / 2
        limit = min(math.inf if patient else hasty, kernel.timeout + kernel.slowest)
        verdict = judge(self.reference, self.support, case, kernel.call(case, limit))
        self._was_judged = verdict.judged and not any(fault.kind in STOPPING for fault in verdict.faults)
        return [fault for fault in verdict.faults if fault.family == self.target.family]

    def fault(self, case: Case, fresh: bool = False, patient: bool = False) -> Fault | None:
        """The target's fault, outside the causes that are known already."""
        for fault in self.faults(case, fresh, patient):
            # The grade is that of what is left: beside a known failure, the rest may be only a warning.
            rest = self._unexplained(case, fault) if fault.subject == self.target.subject else None
            # A wrong value explains more than the stray read that the same mistake makes at a smaller size.
            if rest and rest.grade == self.target.grade and (rest.kind != "memory" or self.target.kind == "memory"):
                return rest
        return None

    def passes(self, case: Case) -> bool | None:
        """Whether the case is free of the target's family of faults; None if it cannot be tried."""
        if self.is_spent or not self.admits(case):
            return None
        if any(fault.grade in ("fail", self.target.grade) for fault in self.faults(case)):
            return False
        return True if self._was_judged or self.target.kind in STOPPING else None
