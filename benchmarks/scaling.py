"""Whole commands with ten times the specs, the cases or the elements."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.table import Row
from benchmarks.timing import Finished, reported

SPECS, CASES, ELEMENTS = 100, 5_000, 10**6
FLAGS = ("--dtype", "float32", "--jobs", 1)
SPEC = """\
- op: {name}
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: elementwise.minimum
  accuracy: exact
"""
KERNEL = "def {name}(x, y):\n    return np.minimum(x, y)\n"


def with_specs(count: int) -> Finished:
    names = [f"copy_{number}" for number in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        kernels = Path(folder, "kernels.py")
        kernels.write_text("import numpy as np\n" + "".join(KERNEL.format(name=name) for name in names))
        for name in names:
            Path(folder, f"{name}.yaml").write_text(SPEC.format(name=name))
        return reported("run", *names, "--specs", folder, "--backend", kernels, "--cases", 5, *FLAGS)


def with_cases(count: int) -> Finished:
    return reported("run", "tanh", "--cases", count, *FLAGS)


def with_elements(count: int) -> Finished:
    return reported("run", "tanh", "--shape", f"x={count}", "--cases", 8, *FLAGS)


def tenfold(run: Callable[[int], Finished], count: int) -> tuple[Finished, Finished]:
    """The large run, and the median of three usual ones around it."""
    before, large, *after = run(count), run(10 * count), run(count), run(count)
    return large, sorted([before, *after])[1]


def rows() -> Iterator[Row]:
    for run, count, what in (
        (with_specs, SPECS, "specs"),
        (with_elements, ELEMENTS, "elements"),
        (with_cases, CASES, "cases"),
    ):
        large, usual = tenfold(run, count)
        yield Row(f"`run` with {10 * count:,} {what}", large.seconds, f"{count:,} {what}", usual.seconds, at_most=11)
    yield Row("the same, peak memory", large.peak, f"{CASES:,} cases", usual.peak, at_most=1.1, unit="B")
