"""Whole commands against the import of NumPy."""

import sys
from collections.abc import Iterator

from benchmarks.table import Row
from benchmarks.timing import OPCHECK, command, medians, reported

ROUNDS = 15
MAIN_JOB = ("run", "minimum", "fmin")
RIVAL = '`python -c "import numpy"`'


def rows() -> Iterator[Row]:
    cases = reported(*MAIN_JOB).cases
    numpy, usage, job = medians(
        ROUNDS,
        lambda: command(sys.executable, "-c", "import numpy").seconds,
        lambda: command(OPCHECK, "--help").seconds,
        lambda: command(OPCHECK, *MAIN_JOB).seconds,
    )
    yield Row("`opcheck --help`", usage, RIVAL, numpy, at_most=1.5)
    yield Row(f"`opcheck {' '.join(MAIN_JOB)}`, {cases:,} cases", job, RIVAL, numpy, at_most=5)
