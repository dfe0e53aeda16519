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
    kernel: Kernel, cases: Iterator[Case], again: deque[Case], runnable: Callable[[Case], Case | None], length: int
) -> Iterator[tuple[Case, Outcome, Iterable[Case]]]:
    """Each case's outcome, with the calls that its process had made before. What is put in `again` goes next."""
    drawn: deque[Case] = deque()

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
        answers = kernel.call_many(batch, meanwhile=draw_ahead)
        again.extend(batch[len(answers) :])
        for position, (case, outcome) in enumerate(zip(batch, answers, strict=False)):
            yield case, outcome, itertools.chain(before, batch[:position])
