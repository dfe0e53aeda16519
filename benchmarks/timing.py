"""Times functions and commands. It imports little, since a command's peak memory starts at its parent's."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

OPCHECK = str(Path(sys.executable).with_name("opcheck"))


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
    peak: int  # resident bytes, of the largest among the command and its workers
    output: bytes

    @property
    def results(self) -> list[dict]:
        return json.loads(self.output)["results"]

    @property
    def cases(self) -> int:
        return sum(result["cases"] for result in self.results)


def command(*words: object) -> Finished:
    """Runs in an empty folder, where no config applies. It must succeed."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, words)), cwd=folder, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise RuntimeError(f"{process.args} exited with {process.returncode}:\n{err.read().decode()[-2000:]}")
        return Finished(elapsed, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), out.read())


def reported(*words: object) -> Finished:
    """An opcheck command, with its JSON report."""
    return command(OPCHECK, *words, "--json", "-")
