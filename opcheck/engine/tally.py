"""Adds a unit's verdicts up to its status."""

from collections import Counter

from opcheck.cases.source import Acceptance
from opcheck.core.results import Result
from opcheck.judge.verdict import Verdict
from opcheck.spec.shape_functions import Shape

_MOST_UNRESOLVED = 0.5
_MOST_DECLINED = 0.9
_MOST_NOTES = 50  # a note may quote its case, and there may be no end of cases


class _InferenceTally:
    """What the cases of a `shape` unit add up to for each of the backend's inferences."""

    def __init__(self) -> None:
        self._answered: Counter[str] = Counter()
        self._declined: dict[str, str] = {}
        self._vague: dict[str, str] = {}
        self._refusals: list[str] = []

    def add(self, verdict: Verdict) -> None:
        for source, reason in verdict.answers.items():
            if reason is None:
                self._answered[source] += 1
            else:
                self._declined.setdefault(source, reason)
        if verdict.vague:
            self._vague = verdict.vague | self._vague
        if verdict.refusal:
            self._refusals.append(verdict.refusal)

    @property
    def missing(self) -> list[str]:
        """The inferences that never answered."""
        return [source for source in self._declined if not self._answered[source]]

    def notes(self) -> list[str]:
        notes = []
        if missing := self.missing:
            checked = f"; only {' and '.join(self._answered)} could be checked" if self._answered else ""
            notes.append(f"no answer from {' or '.join(missing)} ({self._declined[missing[0]]}){checked}")
        notes += [f"{source} knows less than the spec: {example}" for source, example in self._vague.items()]
        if self._refusals:
            notes.append(f"the kernel refused {len(self._refusals)} calls, which are not judged: {self._refusals[0]}")
        return notes


class Tally:
    def __init__(self, result: Result) -> None:
        self.only_scalar_forms = False  # every case on plain tensors is declined
        self._result = result
        self._elements = self._attempted = self._unresolved = 0
        self._refusal = ""
        self.accepted_shapes: dict[tuple[tuple[str, Shape], ...], None] = {}  # of some calls, once one was declined
        self._is_mostly_declined = False
        self._inferences = _InferenceTally()
        self.acceptance: Acceptance | None = None

    def count(self, verdict: Verdict) -> None:
        result = self._result
        result.cases += verdict.judged
        if verdict.answers or verdict.vague or verdict.refusal:
            self._inferences.add(verdict)
        self._elements += verdict.elements
        self._attempted += verdict.attempted
        self._unresolved += verdict.unresolved
        if verdict.declined is not None:
            result.declined += 1
            self._refusal = self._refusal or verdict.declined
        if verdict.budget_used is not None:
            result.budget_used = max(result.budget_used or 0.0, round(verdict.budget_used, 3))
        for note in verdict.notes if len(result.notes) < _MOST_NOTES else ():
            self.note(note)

    def settle_declined_share(self) -> None:
        """Cases that are aimed at what the kernel accepts must not hide how much it declines."""
        result = self._result
        if not self.acceptance:
            self._is_mostly_declined |= result.declined > _MOST_DECLINED * (result.declined + result.cases)

    def note(self, note: str) -> None:
        if note not in self._result.notes:
            self._result.notes.append(note)

    def conclude(self, draws_cases: bool) -> None:
        result = self._result
        grades = {finding.grade for finding in result.findings if finding.known is None}
        if self._attempted:
            result.unresolved = round(self._unresolved / self._attempted, 3)
        result.notes += self._inferences.notes()
        self.settle_declined_share()
        acceptance = self.acceptance if "fail" not in grades else None  # a failure may have ended the unit early
        for note in acceptance.notes() if acceptance else ():
            self.note(note)
        if acceptance and self._elements and (doubt := acceptance.doubt()):
            result.status = "inconclusive"
            self.note(doubt)
        elif grades:
            result.status = "fail" if "fail" in grades else "warn"
        elif result.findings:
            result.status = "known"
        elif self._inferences.missing and self._elements:
            result.status = "unsupported"
        elif result.declined and not self._elements:
            # Empty tensors often return before a framework looks for a kernel.
            result.status, result.cases, result.notes = "unsupported", 0, [self._refusal]
        elif self.only_scalar_forms or self._is_mostly_declined:
            result.status = "inconclusive"
        elif (result.unresolved or 0) > _MOST_UNRESOLVED:
            result.status = "inconclusive"
            self.note("most gradients could not be resolved numerically")
        elif result.check == "reject" and not result.cases and draws_cases:
            result.status = "unsupported"
            self.note("no invalid call can be made with the arguments that it takes")
        elif not self._elements and draws_cases:
            result.status, result.cases = "inconclusive", 0
            self.note("no value could be judged")
        if result.declined and result.status != "unsupported":
            self.note(f"declined some cases: {self._refusal}")
