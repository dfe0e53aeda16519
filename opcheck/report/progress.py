"""Progress on stderr: a bar in a terminal, and an occasional line in a log."""

import math
import sys
import time
from collections.abc import Collection
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING

from opcheck.core.results import Result
from opcheck.engine.schedule import Progress
from opcheck.report.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

_LOG_INTERVAL = 5.0
_BAR_INTERVAL = 0.05
_MOST_LOG_LINES = 60  # over a whole --budget


class _Display(Progress):
    def __init__(self) -> None:
        self._bar: Bar | None = None
        self._shown_at = self._started = time.monotonic()

    def _is_due(self, log_interval: float = _LOG_INTERVAL) -> bool:
        waited = time.monotonic() - self._shown_at
        return self._bar is None or waited >= _BAR_INTERVAL if sys.stderr.isatty() else waited >= log_interval

    def _show(self, done: int, total: int, text: str) -> None:
        self._shown_at = time.monotonic()
        if not sys.stderr.isatty():
            print(text, file=sys.stderr, flush=True)
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, TextColumn
            from rich.progress import Progress as Bar

            columns = (BarColumn(24), TextColumn("{task.description}", markup=False))
            # No refreshing thread: this process forks.
            self._bar = Bar(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
            self._bar.add_task(text)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total, description=text, refresh=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


class ProgressDisplay(_Display):
    def __init__(self, workers: int) -> None:
        super().__init__()
        self._workers, self._failed = workers, 0

    def advance(self, done: int, total: int, latest: Result | None) -> None:
        self._failed += latest is not None and latest.status == "fail"
        if self._is_due():
            last = f"; last: {latest.op} {latest.dtype or latest.check}" if latest else ""
            self._show(done, total, f"{done}/{total} results, {self._failed} failed{last}")
        if latest and done == total - self._workers + 1:
            import_module("opcheck.report.terminal")  # on the first core to fall idle

    def spend(self, left: float, seconds: float, results: Collection[Result]) -> None:
        if self._is_due(max(_LOG_INTERVAL, seconds / _MOST_LOG_LINES)):
            cases, failed = sum(one.cases for one in results), sum(one.status == "fail" for one in results)
            text = f"{timedelta(seconds=round(left))} left: {cases:,} cases, {failed} of {len(results)} results failed"
            self._show(int(seconds - left), math.ceil(seconds), text)


class SweepProgress(_Display):
    def advance(self, done: int, total: int, latest: Result | None) -> None:
        if latest and self._is_due():
            left = (time.monotonic() - self._started) * (total - done) / done
            worst = latest.profile and latest.profile.worst
            so_far = f"{latest.op} {latest.dtype}: {latest.status}" + (f", {worst.ulps:.3g} ulp" if worst else "")
            self._show(done, total, f"{done / total:.0%}, {left:.0f} s left; {so_far}")


class TextProgress(_Display):
    def __call__(self, done: int, total: int | None, text: str) -> None:
        if self._is_due():
            self._show(done, total or 2 * done, printable(text))
