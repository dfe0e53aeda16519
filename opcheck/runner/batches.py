"""Sends cases to the kernel in batches, and draws the next batch while it works."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.runner.kernel import Kernel

BATCH = 48
_BATCH_ELEMENTS = 2_000_000


def outcomes(
    kernel: Kernel,
    cases: Iterator[Case],
    again: deque[Case],
    runnable: Callable[[Case], Case | None],
    settles: Callable[[Case, Outcome], bool],
    length: int,
) -> Iterator[tuple[Case, Outcome, Iterable[Case]]]:
    """Each case's outcome, with the calls that its process had made before. What is put in `again` goes next.

    While the kernel is still at work, `settles` is offered a batch's outcomes, until it leaves one. Those that it
    takes are done with.
    """
    drawn: deque[Case] = deque()
    arrived = settled = 0

    def offer(case: Case, outcome: Outcome) -> None:
        nonlocal arrived, settled
        settled += settled == arrived and settles(case, outcome)
        arrived += 1

    def draw_ahead() -> None:
        room = _BATCH_ELEMENTS - sum(case.size for case in drawn)
        while len(drawn) < length and room > 0 and (case := next(cases, None)):
            drawn.append(case)
            room -= case.size

    draw_ahead()
    while waiting := again or drawn:
        batch = [rest for case in waiting if (rest := runnable(case))]
        waiting.clear()
        if not batch:
            draw_ahead()
            continue
        before = kernel.history.cases()
        arrived = settled = 0
        answers = kernel.call_many(batch, meanwhile=draw_ahead, on_arrival=offer)
        again.extend(batch[len(answers) :])
        for position in range(settled, len(answers)):
            yield batch[position], answers[position], itertools.chain(before, batch[:position])
