"""Shares out the time that `--budget` leaves after the ordinary run."""

import heapq
import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from opcheck.results import Result
from opcheck.runner.examiner import Standing
from opcheck.runner.pool import Pool
from opcheck.runner.turns import Turn
from opcheck.runner.unit import Unit

# Seconds. A turn is worth its setting up, and is all that Ctrl-C can leave uncounted.
_SHORTEST_TURN, _LONGEST_TURN = 0.05, 2.0
_FEWEST_ROUNDS = 3


@dataclass
class _Account:
    standing: Standing
    ordinary_seconds: float
    ordinary_findings: int
    turns: int = 0


class Budget:
    def __init__(self, units: Sequence[Unit], seconds: float, jobs: int, started: float) -> None:
        """`started` is by the monotonic clock."""
        self._units, self._jobs = units, jobs
        self.seconds, self._deadline = seconds, started + seconds
        self._unseen = deque(range(len(units)))
        self._accounts: dict[int, _Account] = {}
        self._waiting: list[tuple[float, int]] = []  # a heap: whoever has had the least time goes next
        self._turn_seconds = 0.0
        self._began: float | None = None  # the first turn of new cases
        self._is_exhausted = False

    @property
    def left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.0)

    def run(self, pool: Pool) -> Iterator[tuple[int, Result]]:
        """Each unit's position and its result so far, after its ordinary run and after each turn."""
        for position, answer in pool.answers(self._next_turn):
            account = self._accounts.get(position)
            if isinstance(answer, Result):  # the worker died; what earlier turns found still holds
                earlier = account.standing.result if account else answer
                answer = Standing.before(replace(earlier, status="error", error=answer.error))
            result = answer.result
            has_grown = result.cases > (account.standing.result.cases if account else 0)
            if account is None:
                account = self._accounts[position] = _Account(answer, result.seconds, len(result.findings))
            account.standing = answer
            if has_grown and self._can_go_on(self._units[position], answer):
                heapq.heappush(self._waiting, (result.seconds - account.ordinary_seconds, position))
            yield position, result
        self._is_exhausted = True

    @staticmethod
    def _can_go_on(unit: Unit, standing: Standing) -> bool:
        is_judged = standing.result.status in ("pass", "warn", "fail", "known")
        return is_judged and not standing.is_stopped and unit.draws_cases and not unit.saved

    def _next_turn(self) -> tuple[int, Turn] | None:
        if self._unseen:
            position = self._unseen.popleft()
            return position, Turn(self._units[position])
        if not self._waiting or not (left := self.left):
            return None
        if self._began is None:
            share = left * self._jobs / (len(self._waiting) + self._jobs) / _FEWEST_ROUNDS
            self._began, self._turn_seconds = time.monotonic(), min(max(share, _SHORTEST_TURN), _LONGEST_TURN)
        position = heapq.heappop(self._waiting)[1]
        account = self._accounts[position]
        account.turns += 1
        return position, Turn(self._units[position], account.standing, account.turns, min(self._turn_seconds, left))

    def note(self, backend: str) -> str:
        """What the time bought."""
        accounts = [one for one in self._accounts.values() if one.standing.result.cases]
        counts = sorted(one.standing.result.extra_cases for one in accounts)
        if self._began is None or not any(counts):
            why = "the run ended before any were drawn" if self.left else "the ordinary run took all of it"
            return f"--budget bought no more cases on {backend}: {why}"
        found = sum(max(len(one.standing.result.findings) - one.ordinary_findings, 0) for one in accounts)
        spread = f" ({counts[0]:,} to {counts[-1]:,} for each result)" * (len(counts) > 1)
        findings = f"{found or 'no'} more finding{'s' * (found != 1)}"
        early = "; no result could use the rest" * (self.left > _LONGEST_TURN and self._is_exhausted)
        bought = f"{sum(counts):,} more cases on {backend} in {time.monotonic() - self._began:,.0f} s"
        return f"--budget bought {bought}{spread}, and {findings}{early}"
