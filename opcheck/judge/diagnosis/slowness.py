"""Tells a kernel that is too slow for a long case from one that hangs on it."""

from collections.abc import Iterator

from opcheck.backends.outcome import Ending
from opcheck.cases.case import Case, is_valid
from opcheck.cases.support import Support
from opcheck.judge.diagnosis.refitting import redrawn
from opcheck.judge.diagnosis.simpler_calls import along
from opcheck.judge.diagnosis.trial import Caller
from opcheck.spec.model import Spec

_LONG = 1024
_HALVINGS = 6
_MEASURABLE = 1 / 64  # of the time limit
_STEEPEST = 8  # what twice the length costs a cubic algorithm


def is_only_slow(kernel: Caller, spec: Spec, support: Support, case: Case) -> bool:
    """Whether the times of ever longer cuts of a case that ran out of time lead up to the limit.

    A hang starts at some length with nothing to announce it, and a fixed delay does not grow.
    """
    before = 0.0
    for halvings, cut in _cuts(spec, support, case):
        seconds = _seconds(kernel, cut)
        if seconds is None:
            return False
        if before and seconds > _MEASURABLE * kernel.timeout:
            growth = min(seconds / before, _STEEPEST)
            margin = 2**halvings / 4  # a prediction from further off is less sure
            if seconds * growth**halvings > margin * kernel.timeout:
                return True
        before = seconds
    return False


def _seconds(kernel: Caller, case: Case) -> float | None:
    """The quicker of two calls, since the first may compile. None if one gives no result."""
    times = []
    for _ in range(2):
        outcome = kernel.call(case, kernel.timeout)
        if outcome.ending is not Ending.RETURNED:
            return None
        times.append(outcome.seconds)
    return min(times)


def _cuts(spec: Spec, support: Support, case: Case) -> Iterator[tuple[int, Case]]:
    """The case with its long axes halved so many times, the shortest first."""
    dims = [(key, axis, n) for key, array in case.inputs.items() for axis, n in enumerate(array.shape) if n >= _LONG]
    if not dims or case.check == "reject" or case.repeated:
        return
    for halvings in range(_HALVINGS, 0, -1):
        cut = case
        for length in {n for *_, n in dims}:
            cut = along(spec, cut, [(key, axis) for key, axis, n in dims if n == length], range(length >> halvings))
        fitting = (one for one in (cut, *redrawn(spec, cut)) if is_valid(spec, one) and support.takes(spec, one))
        if first := next(fitting, None):
            yield halvings, first
