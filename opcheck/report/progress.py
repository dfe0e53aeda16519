"""Progress on stderr: a bar in a terminal, and an occasional line in a log."""

import sys
import time
from typing import TYPE_CHECKING

from opcheck.results import Result

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_INTERVAL = 5.0
_BAR_INTERVAL = 0.05


class ProgressDisplay:
    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._failed = 0
        self._shown_at = time.monotonic()

    def __call__(self, finished: int, total: int, latest: Result | None) -> None:
        self._failed += latest is not None and latest.status == "fail"
        in_terminal = sys.stderr.isatty()
        waited = time.monotonic() - self._shown_at
        if waited < (_BAR_INTERVAL if in_terminal else _LOG_INTERVAL) and not (in_terminal and self._bar is None):
            return
        self._shown_at = time.monotonic()
        state = f"{self._failed} failed" + (f"; last: {latest.op} {latest.dtype or latest.check}" if latest else "")
        if in_terminal:
            self._draw(finished, total, state)
        else:
            print(f"{finished}/{total} results, {state}", file=sys.stderr, flush=True)

    def _draw(self, finished: int, total: int, state: str) -> None:
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

            columns = (BarColumn(24), MofNCompleteColumn(), TextColumn("{task.description}", markup=False))
            # No refreshing thread: this process forks.
            self._bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
            self._bar.add_task(state)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=finished, total=total, description=state, refresh=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
