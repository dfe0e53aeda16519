"""Shares out the time that `--budget` leaves after the ordinary run."""

import heapq
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opcheck.core.results import Result
from opcheck.engine.examiner import UnitState
from opcheck.engine.job import Job
from opcheck.engine.pool import AnyPool, Pool
from opcheck.engine.schedule import Progress, UnitSchedule
from opcheck.engine.turns import Turn
from opcheck.engine.unit import Unit

# Seconds. A turn must be long enough to repay its set-up, and short because Ctrl-C loses it.
_SHORTEST_TURN, _LONGEST_TURN = 0.05, 2.0
_FEWEST_ROUNDS = 3


@dataclass
class _Account:
    state: UnitState
    ordinary_seconds: float
    ordinary_findings: int
    turns: int = 0


class TimeBudget(UnitSchedule):
    def __init__(self, job: Job, pool: AnyPool, units: Sequence[Unit]) -> None:
        super().__init__(job, pool, units)
        self._workers, self._seconds, self._deadline = min(job.workers, self.tasks), job.resources.seconds or 0.0, 0.0
        self._unseen = deque(range(self.tasks))
        self._accounts: dict[int, _Account] = {}
        self._waiting: list[tuple[float, int]] = []  # a heap: whoever has had the least time goes next
        self._turn_seconds = 0.0
        self._began: float | None = None  # the first turn of new cases
        self._is_exhausted = False

    @property
    def left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.0)

    def results(self, progress: Progress, started: float) -> Iterator[Result]:
        """Each result after its ordinary run, and again after each turn."""
        assert isinstance(self.pool, Pool)
        self._deadline = started + self._seconds
        progress.advance(0, self.tasks, None)
        for position, answer in self.pool.answers(self._next_turn):
            account = self._accounts.get(position)
            result = answer.result
            has_grown = result.cases > (account.state.result.cases if account else 0)
            if account is None:
                account = self._accounts[position] = _Account(answer, result.seconds, len(result.findings))
            account.state = answer
            if has_grown and self._can_go_on(self.units[position], answer):
                heapq.heappush(self._waiting, (result.seconds - account.ordinary_seconds, position))
            result.position, self.is_complete = self.positions[position], len(self._accounts) == self.tasks
            if account.turns:
                progress.spend(self.left, self._seconds, [one.state.result for one in self._accounts.values()])
            else:
                progress.advance(len(self._accounts), self.tasks, result)
            yield result
        self._is_exhausted = True

    @staticmethod
    def _can_go_on(unit: Unit, state: UnitState) -> bool:
        is_judged = state.result.status in ("pass", "warn", "fail", "known")
        return is_judged and not state.is_stopped and unit.draws_cases and not unit.saved

    def _next_turn(self) -> tuple[int, Turn] | None:
        if self._unseen:
            position = self._unseen.popleft()
            return position, Turn(self.units[position])
        if not self._waiting or not (left := self.left):
            return None
        if self._began is None:
            share = left * self._workers / (len(self._waiting) + self._workers) / _FEWEST_ROUNDS
            self._began, self._turn_seconds = time.monotonic(), min(max(share, _SHORTEST_TURN), _LONGEST_TURN)
        position = heapq.heappop(self._waiting)[1]
        account = self._accounts[position]
        account.turns += 1
        return position, Turn(self.units[position], account.state, account.turns, min(self._turn_seconds, left))

    def notes(self) -> list[str]:
        return [self._bought(Path(self.pool.loaded().info.name).name)] if self._accounts else []

    def _bought(self, backend: str) -> str:
        accounts = [one for one in self._accounts.values() if one.state.result.cases]
        counts = sorted(one.state.result.extra_cases for one in accounts)
        if self._began is None or not any(counts):
            why = "the run ended before any were drawn" if self.left else "the ordinary run took all of it"
            return f"--budget bought no more cases on {backend}: {why}"
        found = sum(max(len(one.state.result.findings) - one.ordinary_findings, 0) for one in accounts)
        spread = f" ({counts[0]:,} to {counts[-1]:,} for each result)" * (len(counts) > 1)
        findings = f"{found or 'no'} more finding{'s' * (found != 1)}"
        early = "; no result could use the rest" * (self.left > _LONGEST_TURN and self._is_exhausted)
        bought = f"{sum(counts):,} more cases on {backend} in {time.monotonic() - self._began:,.0f} s"
        return f"--budget bought {bought}{spread}, and {findings}{early}"
