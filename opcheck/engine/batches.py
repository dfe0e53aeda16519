"""Sends cases to the kernel in batches. While it works, the next batch is drawn and this one's outcomes are judged."""

import itertools
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case
from opcheck.cases.sample_strata import USUAL_CALLS
from opcheck.cases.support import Support
from opcheck.engine.kernel import Kernel
from opcheck.judge.dispatch import judge
from opcheck.judge.groups import group_of, has_groups, judge_group
from opcheck.judge.verdict import Verdict
from opcheck.oracle.base import Oracle

BATCH = 48
_GRAPH_BATCH = 256  # where a batch is one graph, which costs a second however small it is
_BATCH_ELEMENTS = 2_000_000
_SMALL_CASE = 200_000  # elements; judging a larger one on arrival would keep the kernel's output waiting


class Answer(NamedTuple):
    case: Case
    outcome: Outcome
    passed: Verdict | None  # None where the case has yet to be judged
    history: Iterable[Case]  # the calls that the kernel's process had made before
    shared: bool  # it may have run in one graph with other cases


class Screening:
    """Finds the small forward cases of a batch that pass, without the kernel and without diagnosis."""

    def __init__(self, oracle: Oracle, support: Support) -> None:
        self._oracle, self._support, self._has_groups = oracle, support, has_groups(oracle.spec)
        self._begin()

    def _begin(self) -> None:
        self._passed: list[Verdict | None] = []
        self._groups: defaultdict[Hashable, dict[int, tuple[Case, Outcome]]] = defaultdict(dict)
        self._has_fault = False  # it may end the unit, so the cases behind it wait their turn

    def add(self, case: Case, outcome: Outcome) -> None:
        verdict = None
        if self._has_groups and (group := group_of(self._oracle.spec, case, outcome)):
            self._groups[group][len(self._passed)] = case, outcome
        elif case.check == "forward" and case.full_size <= _SMALL_CASE and not self._has_fault:
            verdict = judge(self._oracle, self._support, case, outcome) if outcome.ending is Ending.RETURNED else None
            self._has_fault = verdict is None or bool(verdict.faults)
        self._passed.append(None if self._has_fault else verdict)

    def take(self) -> list[Verdict | None]:
        """For the cases that were added since the last time, in order."""
        passed = self._passed
        for members in self._groups.values():
            verdicts = len(members) > 1 and judge_group(self._oracle, self._support, list(members.values()))
            for position, verdict in zip(members, verdicts or (), strict=False):
                passed[position] = verdict
        self._begin()
        return passed


def answers(
    kernel: Kernel,
    cases: Iterator[Case],
    again: deque[Case],
    runnable: Callable[[Case], Case | None],
    screening: Screening,
    length: int | None,
) -> Iterator[Answer]:
    """One for each case, in order. What the caller puts in `again` goes next."""
    drawn: deque[Case] = deque()
    length = length or (_GRAPH_BATCH if kernel.shares_graphs else BATCH)

    def draw_ahead() -> None:
        room = _BATCH_ELEMENTS - sum(case.size for case in drawn)
        while len(drawn) < length and room > 0 and (case := next(cases, None)):
            drawn.append(case)
            # A random op that is called often draws as much as a whole batch holds.
            room -= case.size if case.calls <= USUAL_CALLS else _BATCH_ELEMENTS // (1 + 31 * kernel.shares_graphs)

    draw_ahead()
    while waiting := again or drawn:
        batch = [rest for case in waiting if (rest := runnable(case))]
        waiting.clear()
        if not batch:
            draw_ahead()
            continue
        shared = kernel.shares_graphs
        ready = batch[: kernel.share_graph(batch)] if shared else batch
        before = kernel.history.cases()
        outcomes = kernel.call_many(ready, None, draw_ahead, screening.add, mostly_once=True, shared=shared)
        again.extend(batch[len(outcomes) :])
        for position, (outcome, passed) in enumerate(itertools.zip_longest(outcomes, screening.take())):
            history = () if passed else itertools.chain(before, batch[:position])
            yield Answer(batch[position], outcome, passed, history, shared)
