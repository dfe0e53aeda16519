"""Takes each series of large cases as far as time and memory allow."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case
from opcheck.cases.large import GIANT, UNSIGNED_GIANT, LargeCases, Series
from opcheck.cases.repetition import extent
from opcheck.cases.support import Support
from opcheck.core.locks import locked
from opcheck.core.memory import shortage, with_peak
from opcheck.engine.kernel import Kernel
from opcheck.engine.tally import Tally
from opcheck.judge.diagnosis.causes import Causes
from opcheck.judge.diagnosis.trial import STOPPING
from opcheck.judge.verdict import Verdict
from opcheck.oracle.base import Oracle
from opcheck.oracle.rows import repeats_with_its_rows

_PATIENCE, _GIANT_PATIENCE = 3, 30  # times the time limit of an ordinary call
_MARGIN = 4  # a call that takes so many times what was predicted has hung
_NOISE_SECONDS, _NOISE_BYTES = 0.05, 2**24  # below these, growth says nothing
_SHORTFALL = 4  # a case so many times smaller than was asked for has met a limit
_MILLION = 10**6


@dataclass
class _Cost:
    case: Case
    size: int
    kernel: float  # seconds
    judging: float
    memory: float  # bytes, of the judging


class LargeRun:
    def __init__(
        self,
        kernel: Kernel,
        oracle: Oracle,
        support: Support,
        causes: Causes,
        tally: Tally,
        judge: Callable[[Case, Outcome], Verdict],
    ) -> None:
        self._kernel, self._oracle, self._support, self._spec = kernel, oracle, support, oracle.spec
        self._causes, self._tally, self._judge = causes, tally, judge
        self._largest, self._has_failed = 0, False
        self._obstacles: dict[bool, str] = {}  # the first that a series met, by whether it was the giant's

    def run(self, check: str, dtype: str, seed: int) -> None:
        if self._causes.fails_anywhere:
            self._tally.note("no large case was tried, since plain small ones fail")
            return
        is_row_wise = partial(repeats_with_its_rows, self._oracle.reference, self._support)
        for series in LargeCases(self._spec, self._support, check, dtype, seed, is_row_wise).series():
            self._run_series(series)
            if self._has_failed:
                return
        self._say_how_far()

    def _say_how_far(self) -> None:
        if self._largest >= UNSIGNED_GIANT:
            self._tally.note("large cases went past 2**32 elements")
            return
        if self._largest >= GIANT:
            self._tally.note("large cases went past 2**31 elements")
            self._tally.note(f"none went past 2**32: {self._obstacles.get(True, 'the limits rule it out')}")
            return
        default = "the op mixes its rows, or the kernel's limits rule it out"
        reach = f"up to {self._largest // _MILLION} million" if self._largest >= _MILLION else "under a million"
        cause = self._obstacles.get(True) or self._obstacles.get(False) or default
        self._tally.note(f"large cases had {reach} elements, and none over 2**31: {cause}")

    def _run_series(self, series: Series) -> None:
        costs: list[_Cost] = []
        for size in series.sizes:
            if obstacle := self._obstacle(costs, size) if costs else None:
                self._obstacles.setdefault(GIANT in series.sizes, obstacle)
                return
            drawn = series.case(size)
            case = self._causes.runnable(drawn, STOPPING) if drawn else None
            if case is None or self._support.limits.refusal(self._spec, case):
                return
            if costs and extent(self._spec, case) <= costs[-1].size:
                return
            is_short = extent(self._spec, case) < size / _SHORTFALL
            predicted = _predicted(costs, size, lambda cost: cost.kernel, _NOISE_SECONDS) if costs else 0
            # One case past 2**31 at a time, or each worker would count on the same free memory.
            with locked(Path(__file__)) if size >= GIANT else contextlib.nullcontext():
                cost = self._try(case, self._kernel.timeout + _MARGIN * predicted if costs else None, size >= GIANT)
                if size >= GIANT:
                    self._kernel.restart()  # a framework's allocator would keep the memory
            if cost is None or is_short:
                return
            costs.append(cost)

    def _obstacle(self, costs: list[_Cost], size: int) -> str | None:
        patience = self._kernel.timeout * (_GIANT_PATIENCE if size >= GIANT else _PATIENCE)
        last = costs[-1]

        def kernel_seconds() -> float:
            return _predicted(costs, size, lambda cost: cost.kernel, _NOISE_SECONDS)

        # Perhaps it is slow only because a first call of a shape compiles.
        if kernel_seconds() > patience and last.size < GIANT:
            last.kernel = min(last.kernel, self._kernel.call(last.case, _MARGIN * patience).seconds or last.kernel)
        if kernel_seconds() > patience:
            return f"the kernel would take over {patience:g} s; raise --timeout"
        if last.case.repeated:  # the reference sees the same few rows at any size
            return None
        if _predicted(costs, size, lambda cost: cost.judging, _NOISE_SECONDS) > patience:
            return f"the reference would take over {patience:g} s; raise --timeout"
        return shortage(2 * _predicted(costs, size, lambda cost: cost.memory, _NOISE_BYTES))  # the kernel's too

    def _try(self, case: Case, limit: float | None, is_giant: bool) -> _Cost | None:
        """Runs and judges a case. Returns its cost, or None if the series should end."""
        outcome, started = self._kernel.call(case, limit), time.perf_counter()
        verdict, memory = with_peak(partial(self._judge, case, outcome))
        cost = _Cost(case, extent(self._spec, case), outcome.seconds, time.perf_counter() - started, memory or 0)
        if verdict.retry:
            return self._try(verdict.retry, limit, is_giant)
        if verdict.declined is not None:
            self._obstacles.setdefault(is_giant, verdict.declined)
            return None
        self._tally.count(verdict)
        self._largest = max(self._largest, cost.size * verdict.judged)
        for fault in verdict.faults:
            rest = self._causes.unexplained(case, fault)
            self._has_failed |= rest is not None and rest.grade == "fail"
            self._causes.diagnose(case, fault, ())
        return cost if outcome.ending is Ending.RETURNED and not self._has_failed else None


def _predicted(costs: list[_Cost], size: int, amount: Callable[[_Cost], float], noise: float) -> float:
    """The cost at a larger size: linear growth, or faster if the last step was."""
    last, growth = costs[-1], size / costs[-1].size
    if len(costs) > 1 and amount(last) > noise and not last.case.repeated:
        growth = min(max(growth, amount(last) / max(amount(costs[-2]), noise / 8)), growth**2)
    return amount(last) * growth
