"""A worker's share of `--budget`: a unit's ordinary run, or a short turn of new cases on top of it."""

import gc
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass

from opcheck.cases.case import Case
from opcheck.cases.generate import Generator
from opcheck.cases.invalid import invalid_cases
from opcheck.cases.schedule import endless_cases
from opcheck.runner.batches import BATCH
from opcheck.runner.examiner import STOPPED_EARLY, Examiner, Standing
from opcheck.runner.kernel import Kernel
from opcheck.runner.unit import Settings, Unit, accounted, begin_unit, examiner_for

_BATCHES_PER_TURN = 8  # at least, since those that were drawn ahead still run when the time is up


@dataclass(frozen=True)
class Turn:
    unit: Unit
    standing: Standing | None = None  # None for the ordinary run
    number: int = 0
    seconds: float = 0.0


def take_turn(turn: Turn, kernel: Kernel, settings: Settings) -> Standing:
    if (standing := turn.standing) is None:
        return begin_unit(turn.unit, kernel, settings, resumable=True)
    result, deadline = standing.result, time.monotonic() + turn.seconds
    before, pace = result.cases, result.seconds / result.cases
    with accounted(result, kernel):
        examiner = examiner_for(turn.unit, kernel, settings, standing)
        causes, diagnoses = examiner.causes, examiner.causes.diagnoses

        def in_time() -> Iterator[Case]:
            for case in _new_cases(turn, examiner, settings.seed):
                yield case
                # A finding goes back at once, where Ctrl-C cannot take it.
                if time.monotonic() > deadline or causes.diagnoses > diagnoses:
                    return

        examiner.explore(in_time(), min(int(turn.seconds / _BATCHES_PER_TURN / max(pace, 1e-6)) + 1, BATCH))
        result.status = "pass"
        examiner.conclude(draws_cases=True)
        standing.learnt = causes.learnt()
        if causes.is_full:
            examiner.tally.note(STOPPED_EARLY)
            standing.is_stopped = True
    gc.collect()  # the command collects seldom, and each turn leaves a spec and a generator behind
    result.extra_cases += max(result.cases - before, 0)
    return standing


def _new_cases(turn: Turn, examiner: Examiner, seed: int) -> Iterator[Case]:
    spec, support, check, dtype = turn.unit.spec, examiner.support, turn.unit.check, turn.unit.dtype
    # Far from the seeds that people choose, so that runs with two of those share no case.
    for own_seed in itertools.count(seed + (turn.number << 64), 1 << 96):
        cases: Iterator[Case]
        if spec.example:
            from opcheck.specless.cases import example_cases

            generator = Generator(spec, support, check, dtype, own_seed)
            cases = itertools.islice(example_cases(examiner.reference, generator, None), 1, None)  # past the file's own
        elif check == "reject":
            cases = iter(invalid_cases(spec, support, dtype, own_seed, None))
        else:
            cases = endless_cases(Generator(spec, support, check, dtype, own_seed))
        if (first := next(cases, None)) is None:
            return
        yield first
        yield from cases
