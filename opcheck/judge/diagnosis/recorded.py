"""A failure that a project has recorded as known, as a unit gets it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from opcheck.cases.case import Case
from opcheck.judge.diagnosis.conditions import LOWER_BOUNDS, UPPER_BOUNDS, Condition
from opcheck.judge.verdict import Fault

_NUMBER_KINDS = frozenset({"value", "special", "signed-zero"})
_REPEATABLE_KINDS = _NUMBER_KINDS | {"shape", "dtype"}  # whose messages hold no line number or address
_MARGIN = 5
_ROUNDING = 2.0**-23  # an error this small is a rounding, which other inputs magnify by cancellation
_ONLY_JUST = 256  # times the budget


@dataclass(frozen=True, eq=False)
class Recorded:
    line: int  # of its entry
    reason: str
    kinds: tuple[str, ...]
    subjects: tuple[str, ...]  # for `raises`, the exception's type
    grade: str
    condition: Condition | None  # None where none could be established
    case: Case
    seen: str = ""  # the saved case's message
    may_pass: bool = False  # it depends on the CPU or on chance, so its saved case proves nothing by passing
    error: float | None = None  # the largest relative error that it excuses; None takes it from the saved case
    answers: Mapping[str, Any] | None = None  # a summary of the kernel's wrong answers when it was recorded

    def concerns(self, fault: Fault) -> bool:
        if fault.subject not in (self.subjects or ("",)) or (self.grade, fault.grade) == ("warn", "fail"):
            return False
        if fault.kind in self.kinds:
            return True
        if self.condition is None:  # a number that is wrong only at times
            return fault.wrong_numbers and "nondeterminism" in self.kinds
        return fault.wrong_numbers and fault.grade == "warn" and not _NUMBER_KINDS.isdisjoint(self.kinds)

    def allows(self, fault: Fault) -> bool:
        """Whether a fault within the condition is no worse than the recorded one."""
        if fault.has_special and self.grade == "fail" and "special" not in self.kinds and "memory" not in self.kinds:
            return False
        return self.error is None or fault.error <= self.error

    def bounded_by(self, fault: Fault | None) -> "Recorded":
        """For an entry that states no error: with the bound that its saved case gives, whose fault this is."""
        is_chance = "memory" in self.kinds or "nondeterminism" in self.kinds  # one answer says nothing of the next
        if self.error is not None or "value" not in self.kinds or is_chance:
            return self
        # A case that was shrunk to a threshold only just fails, and the error grows from there.
        thresholds = (*LOWER_BOUNDS, *UPPER_BOUNDS, "fraction")
        has_threshold = self.condition is not None and any(test.name in thresholds for test in self.condition.tests)
        if has_threshold and (fault is None or fault.severity < _ONLY_JUST):
            return self
        error = _error_in(self.seen) or (fault.error if fault else None)
        return replace(self, error=bound_for(error)) if error else self

    def is_shown_by(self, fault: Fault) -> bool:
        """Whether a fault of the saved case is still the recorded one."""
        if not self.concerns(fault) or (fault.grade != self.grade and not self.may_pass):
            return False
        # An empty condition holds everywhere, so only the wrong answer itself tells this fault from another.
        is_blanket = self.condition is not None and not self.condition.tests and self.case.check != "reject"
        if is_blanket and self.seen and not self.may_pass and fault.kind in _REPEATABLE_KINDS:
            return _answer(fault.message) == _answer(self.seen)
        return True


def _answer(message: str) -> str:
    return message.partition(", expected")[0]


def _error_in(message: str) -> float | None:
    """The relative error that a finding's message shows, so that today's kernel has no say in the bound."""
    if not (match := re.search(r" is ([^ ]+), expected ([^ ]+)", message)):
        return None
    try:
        got, right = (int(text) if text.lstrip("-").isdigit() else complex(text) for text in match.groups())
        error = abs(got - right) / max(abs(got), abs(right))
    except (ArithmeticError, ValueError):
        return None
    return error if error > 0 else None


def bound_for(error: float) -> float:
    """With room for the inputs of other seeds. 1 is any error."""
    bound = math.sqrt(error) if error < _ROUNDING else _MARGIN * error
    return min(float(f"{bound:.1g}"), 1.0)
