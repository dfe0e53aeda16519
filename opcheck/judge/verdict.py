"""What a check says of one case."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from opcheck.cases.case import Case, place
from opcheck.core.arrays import Array

if TYPE_CHECKING:
    from opcheck.judge.compare import Comparison


@dataclass(frozen=True)
class Fault:
    kind: str
    subject: str  # the output, gradient or input at fault; empty for the call as a whole
    message: str
    grade: str = "fail"
    severity: float = float("inf")  # the error as a multiple of its budget
    # For a wrong element of an elementwise op: its index in the output, and a function that takes a mask of the
    # output and returns the fault of the elements outside it.
    element: tuple[int, ...] | None = None
    outside: Callable[[Array], "Fault | None"] | None = None
    index: tuple[int, ...] | None = None  # of the subject's element that the message names
    wrong_numbers: bool = False
    near_miss: bool = False  # precision was lost, and the leading digits are right
    traceback: str = ""
    # Of all its wrong elements: the largest relative error, up to 1, and whether any is or should be NaN or infinite.
    error: float = 0.0
    has_special: bool = False

    def message_at(self, index: tuple[int, ...]) -> str:
        """The message, with its element named by another index."""
        assert self.index is not None
        return self.message.replace(place(self.subject, self.index), place(self.subject, index), 1)

    @property
    def family(self) -> str:
        """One cause can show as several kinds: the same wrong formula gives a wrong value here and NaN there."""
        return "numbers" if self.wrong_numbers else self.kind


@dataclass
class Verdict:
    faults: list[Fault] = field(default_factory=list)
    judged: bool = True
    elements: int = 0  # how many values were really compared
    budget_used: float | None = None
    attempted: int = 0  # gradient elements
    unresolved: int = 0
    declined: str | None = None  # the kernel's reason
    compared: dict[str, "Comparison"] = field(default_factory=dict)  # by output or gradient
    # A big case is judged in blocks, whose comparisons are dropped to save memory. This judges it again, whole.
    in_one_piece: Callable[[], "Verdict"] | None = None
    notes: list[str] = field(default_factory=list)
    retry: Case | None = None  # the case without the undefined elements for which it was rightly refused
    # Only for a shape case. The keys name the backend's shape inferences.
    answers: dict[str, str | None] = field(default_factory=dict)  # None if it answered, else why not
    vague: dict[str, str] = field(default_factory=dict)  # an example in which it knows less than the spec
    refusal: str | None = None  # why the kernel gave no shape to compare with

    def use_budget(self, share: float | None) -> None:
        if share is not None:
            self.budget_used = max(self.budget_used or 0.0, share)
