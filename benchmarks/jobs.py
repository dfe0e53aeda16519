"""The whole catalogue on `numpy`, with one job and with two. Each command is run once."""

from collections.abc import Iterator

from benchmarks.table import Row
from benchmarks.timing import reported

ALLOWED = 150  # seconds for both commands


def rows(ops: tuple[str, ...] = ("--all",)) -> Iterator[Row]:
    one, two = (reported("run", *ops, "--jobs", jobs) for jobs in (1, 2))
    assert one.cases == two.cases, "the two sides took different cases"
    yield Row(f"`run --all --jobs 2`, {two.cases:,} cases", two.seconds, "`--jobs 1`", one.seconds, faster=1.7)
    gradients = reported("gradcheck", *ops, "--jobs", 2)
    work = f"that and `gradcheck --all --jobs 2`, {gradients.cases:,} cases in {gradients.seconds:.0f} s"
    yield Row(work, two.seconds + gradients.seconds, "the time allowed", ALLOWED, at_most=1)
