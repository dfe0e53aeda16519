"""What is judged of any call, whatever its numbers: how it ended, what it did to memory, and what it returned."""

from collections.abc import Iterator

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import place
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.judge.verdict import Fault, Verdict

_KINDS = {Ending.CRASH: "crash", Ending.TIMEOUT: "timeout"}


def early_verdict(outcome: Outcome) -> Verdict | None:
    """For a call that returned nothing to compare."""
    if outcome.ending is Ending.RETURNED:
        return None
    if outcome.ending in (Ending.UNSUPPORTED, Ending.OUT_OF_MEMORY):
        return Verdict(judged=False, declined=outcome.detail)
    if outcome.ending is Ending.RAISED:
        # Exceptions of different types have different causes.
        return Verdict(
            [Fault("raises", outcome.detail.partition(":")[0], f"raised {outcome.detail}", traceback=outcome.traceback)]
        )
    if outcome.ending is Ending.MALFORMED:
        return Verdict(list(incident_faults(outcome)))
    return Verdict([Fault(_KINDS[outcome.ending], "", outcome.detail)])


def incident_faults(outcome: Outcome) -> Iterator[Fault]:
    for incident in outcome.incidents:
        yield Fault(incident.kind, incident.subject, incident.message)


def form_faults(subject: str, got: Array, shape: tuple[int, ...], dtype: str) -> Iterator[Fault]:
    if got.shape != shape:
        yield Fault("shape", subject, f"{place(subject, ())} has shape {list(got.shape)}, expected {list(shape)}")
    if dtype_name(got) != dtype:
        yield Fault("dtype", subject, f"{place(subject, ())} has dtype {dtype_name(got)}, expected {dtype}")


def is_comparable(got: Array, dtype: str) -> bool:
    """A result in too narrow a dtype is reported as a `dtype` fault, so its lost precision is not reported too."""
    name = dtype_name(got)
    if name in dtypes.COMPLEX and dtype not in dtypes.COMPLEX:
        return False
    same_kind = (name in dtypes.INEXACT) == (dtype in dtypes.INEXACT)
    return not (same_kind and name != dtype and got.itemsize <= NUMPY_DTYPES[dtype].itemsize)


def with_repeat(first: Verdict, second: Verdict) -> Verdict:
    """The verdict on two calls with one input, whose results differ."""
    wrong_first, wrong_second = ([f for f in v.faults if f.grade == "fail"] for v in (first, second))
    if not first.faults and not second.faults:
        first.notes.append("repeated calls differ, each within the budget")
    elif not wrong_first and not wrong_second:
        first.faults = first.faults or second.faults
    elif not wrong_first or not wrong_second:
        fault = (wrong_first or wrong_second)[0]
        which = "first" if wrong_first else "second"
        message = f"of two calls with the same input only the {which} is wrong: {fault.message}"
        # Unwritten memory is a more useful diagnosis than nondeterminism.
        first.faults = [fault if fault.kind == "memory" else Fault("nondeterminism", fault.subject, message)]
    return first
