"""A worker's share of `--budget`: a unit's ordinary run, or a short turn of new cases on top of it."""

import gc
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from opcheck.cases.case import Case
from opcheck.cases.source import Sampling
from opcheck.core.results import BackendInfo
from opcheck.engine.batches import BATCH
from opcheck.engine.examiner import STOPPED_EARLY, Examiner, UnitState
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, accounted, begin_unit, examiner_for

_BATCHES_PER_TURN = 8  # at least, since those that were drawn ahead still run when the time is up


@dataclass(frozen=True)
class Turn:
    unit: Unit
    state: UnitState | None = None  # None for the ordinary run
    number: int = 0
    seconds: float = 0.0

    def perform(self, kernel: Kernel, settings: Settings) -> UnitState:
        return take_turn(self, kernel, settings)

    def lost(self, backend: BackendInfo, cause: str) -> UnitState:
        """What earlier turns found still holds."""
        if self.state is None:
            return UnitState.before(self.unit.lost(backend, cause))
        return UnitState.before(replace(self.state.result, status="error", error=cause))


def take_turn(turn: Turn, kernel: Kernel, settings: Settings) -> UnitState:
    if (state := turn.state) is None:
        return begin_unit(turn.unit, kernel, settings, resumable=True)
    result, deadline = state.result, time.monotonic() + turn.seconds
    before, pace = result.cases, result.seconds / result.cases
    with accounted(result, kernel):
        examiner = examiner_for(turn.unit, kernel, settings, state)
        causes, diagnoses = examiner.causes, examiner.causes.diagnoses

        def in_time() -> Iterator[Case]:
            for case in _new_cases(turn, examiner, settings.seed):
                yield case
                # The turn ends at a finding, so that Ctrl-C cannot lose it.
                if time.monotonic() > deadline or causes.diagnoses > diagnoses:
                    return

        examiner.explore(in_time(), min(int(turn.seconds / _BATCHES_PER_TURN / max(pace, 1e-6)) + 1, BATCH))
        result.status = "pass"
        examiner.conclude(draws_cases=True)
        state.known_causes = causes.known()
        if causes.is_full:
            examiner.tally.note(STOPPED_EARLY)
            state.is_stopped = True
    gc.collect()  # the command collects seldom, and each turn leaves a spec and a generator behind
    result.extra_cases += max(result.cases - before, 0)
    return state


def _new_cases(turn: Turn, examiner: Examiner, seed: int) -> Iterator[Case]:
    unit = turn.unit
    # Far from the seeds that people choose, so that runs with two of those share no case.
    for own_seed in itertools.count(seed + (turn.number << 64), 1 << 96):
        cases = unit.source.more_cases(Sampling(unit.spec, examiner.support, unit.check, unit.dtype, own_seed))
        if (first := next(cases, None)) is None:
            return
        yield first
        yield from cases
