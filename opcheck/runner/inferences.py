"""What the cases of a `shape` unit add up to for each of the backend's inferences."""

from collections import Counter

from opcheck.checks.verdict import Verdict


class InferenceTally:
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
