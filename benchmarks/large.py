"""What `--large` costs: the memory of a case past 2^31 elements, and the time of a gradient of a million inputs."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from benchmarks.calls import Trial
from benchmarks.table import Row
from benchmarks.timing import reported, side_by_side
from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.cases.large import GIANT
from opcheck.engine.kernel import Kernel


def rows() -> Iterator[Row]:
    run = reported("run", "minimum", "--dtype", "int8", "--large")
    assert "large cases went past 2**31 elements" in run.results[0]["notes"], run.results[0]["notes"]
    work = "peak memory of `run minimum --dtype int8 --large`, past 2^31 elements"
    yield Row(work, run.peak, "the tensors alone", 3 * GIANT, at_most=3, unit="B")
    rng = np.random.default_rng(0)
    with closing(Kernel(BackendChoice("numpy"), 60)) as kernel, np.errstate(all="ignore"):
        for op, shapes in (("tanh", {"x": 10**6}), ("softmax", {"x": (1000, 1000)})):
            trial = Trial(kernel, Case(op, "grad", {k: rng.standard_normal(n, np.float32) for k, n in shapes.items()}))
            ours, theirs = side_by_side(3, trial.check, trial.call)
            yield Row(f"gradient check of `{op}`, 10^6 inputs", ours, "the kernel's calls alone", theirs)
