"""Times functions and commands. It imports little, since a command's peak memory starts at its parent's."""

import contextlib
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

OPCHECK = str(Path(sys.executable).with_name("opcheck"))
_PR_SET_CHILD_SUBREAPER = 36


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Turn and turn about, so that a busy spell of the machine falls on all sides."""
    figures = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(side) for side in zip(*figures, strict=True)]


def side_by_side(rounds: int, *works: Callable[[], object]) -> list[float]:
    """The median seconds of each."""
    return medians(rounds, *(lambda work=work: seconds(work) for work in works))


class Finished(NamedTuple):
    seconds: float
    peak: int  # resident bytes, of the largest process
    output: bytes

    @property
    def results(self) -> list[dict]:
        return json.loads(self.output)["results"]

    @property
    def cases(self) -> int:
        return sum(result["cases"] for result in self.results)


def command(*words: object, may_find_faults: bool = False) -> Finished:
    """Runs in an empty folder, where no config applies. It must succeed, and be the caller's only child."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)  # the kernel's processes end as orphans
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), cwd=folder, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode not in (0, int(may_find_faults)):
            raise RuntimeError(f"{process.args} exited with {process.returncode}:\n{err.read().decode()[-2000:]}")
        peak = max([usage.ru_maxrss, *_peaks_of_orphans()])
        return Finished(elapsed, peak * (1 if sys.platform == "darwin" else 1024), out.read())


def _peaks_of_orphans() -> Iterator[int]:
    with contextlib.suppress(ChildProcessError):
        while True:
            yield os.wait4(-1, 0)[2].ru_maxrss


def reported(*words: object) -> Finished:
    """An opcheck command, with its JSON report."""
    return command(OPCHECK, *words, "--json", "-")
