"""A failure that a project has recorded as known, as a unit gets it."""

from dataclasses import dataclass

from opcheck.cases.case import Case
from opcheck.checks.verdict import Fault
from opcheck.diagnosis.conditions import Condition

_NUMBER_KINDS = frozenset({"value", "special", "signed-zero"})
_REPEATABLE_KINDS = _NUMBER_KINDS | {"shape", "dtype"}  # whose messages hold no line number or address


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

    def concerns(self, fault: Fault) -> bool:
        if fault.subject not in (self.subjects or ("",)) or (self.grade, fault.grade) == ("warn", "fail"):
            return False
        if fault.kind in self.kinds:
            return True
        if self.condition is None:  # a number that is wrong only at times
            return fault.wrong_numbers and "nondeterminism" in self.kinds
        return fault.wrong_numbers and fault.grade == "warn" and not _NUMBER_KINDS.isdisjoint(self.kinds)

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
