"""Finds faults that exist only when ops are compiled together.

Exposing every intermediate would stop a compiler from fusing. So the calls are cut into overlapping parts, and a part
returns only the values that the rest of the model reads.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, Protocol, TypeVar

from opcheck.judge.verdict import Verdict

_CLEARLY = 4
_MOST_NARROWED = 8  # in one run; a pattern that is known costs no search, and does not count
STOPPED = f"the search for faults in fused ops stopped after {_MOST_NARROWED} of them; more may hide behind them"


class Step(Protocol):
    """One call, with names for the values that it reads and makes."""

    @property
    def call(self) -> str: ...

    @property
    def reads(self) -> Sequence[str]: ...

    @property
    def makes(self) -> Sequence[str]: ...


S = TypeVar("S", bound=Step)


def ends(steps: Sequence[Step], readers: Mapping[str, int]) -> tuple[list[str], list[str]]:
    """A part's inputs and outputs. `readers` says how often the whole model reads each value."""
    inside, made = Counter(name for step in steps for name in step.reads), [n for step in steps for n in step.makes]
    inputs = [name for name in inside if name not in made]
    return inputs, [name for name in made if not inside[name] or readers.get(name, 0) > inside[name]]


def is_worse(fused: Verdict, unfused: Callable[[], Verdict]) -> bool:
    """The same calls, one by one, were each within their own budgets. An error that they make too is not fusion's."""
    if not (faults := [fault for fault in fused.faults if fault.grade == "fail"]):
        return False
    alone = {fault.subject: fault.severity for fault in unfused().faults}
    return any(one.subject not in alone or one.severity > _CLEARLY * alone[one.subject] for one in faults)


class Fusions(Generic[S]):
    """Takes the calls that are right alone, in order. Any run of half a part's length lies whole in some part."""

    def __init__(self, length: int, fails: Callable[[Sequence[S]], bool], blame: Callable[[Sequence[S]], None]):
        self._length, self._fails, self._blame = length, fails, blame
        self._waiting: list[list[S]] = []  # for each graph that has been entered
        self._unjudged: list[bool] = []
        self._patterns: list[list[str]] = []
        self._narrowed = self.parts = 0

    @property
    def has_stopped(self) -> bool:
        return self._narrowed >= _MOST_NARROWED

    def enter(self) -> None:
        self._waiting.append([])
        self._unjudged.append(False)

    def add(self, step: S) -> None:
        (steps := self._waiting[-1]).append(step)
        self._unjudged[-1] = True
        if len(steps) >= self._length:
            self._judge(steps)
            del steps[: -self._length // 2]
            self._unjudged[-1] = False

    def leave(self) -> None:
        steps = self._waiting.pop()
        if self._unjudged.pop():
            self._judge(steps)

    def _judge(self, steps: list[S]) -> None:
        """Takes the guilty steps out, so that they are blamed once and cannot hide another fault."""
        self.parts += not self.has_stopped
        while steps and not self.has_stopped and self._fails(steps):
            if (guilty := next(filter(self._fails, self._like_known(steps)), None)) is None:
                guilty = smallest_failing(steps, self._fails)
                self._patterns.append([step.call for step in guilty])
                self._narrowed += 1
            self._blame(guilty)
            steps[:] = [step for step in steps if step not in guilty]

    def _like_known(self, steps: list[S]) -> Iterator[list[S]]:
        calls = [step.call for step in steps]
        for pattern in self._patterns:
            starts = (start for start in range(len(steps)) if calls[start : start + len(pattern)] == pattern)
            yield from (steps[start : start + len(pattern)] for start in starts)


def smallest_failing(steps: Sequence[S], fails: Callable[[Sequence[S]], bool]) -> list[S]:
    """Leaves out ever shorter runs of steps, the last first, until no single step can go."""
    kept, size = list(steps), len(steps) // 2
    while size:
        before = len(kept)
        for end in range(before, 0, -size):
            rest = kept[: max(end - size, 0)] + kept[end:]
            if rest and fails(rest):
                kept = rest
        size = min(size // 2, len(kept) - 1) if size > 1 else int(1 < len(kept) < before)
    return kept
