"""The verdict on a kernel's 10^7 results, against assert_allclose, and the memory that it takes."""

import tracemalloc
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from benchmarks.calls import Trial
from benchmarks.table import Row
from benchmarks.timing import side_by_side
from opcheck.backends.choice import BackendChoice
from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.engine.kernel import Kernel

ROUNDS = 5
SIZE = 10**7


def trial_of(kernel: Kernel, op: str, check: str, names: str) -> Trial:
    rng = np.random.default_rng(0)
    return Trial(kernel, Case(op, check, {name: rng.standard_normal(SIZE, np.float32) for name in names}))


def timed(trial: Trial, outcome: Outcome) -> Row:
    """Both sides compute the same reference in float64."""
    case = trial.case

    def rival() -> None:
        expected = trial.oracle.reference.compute({key: x.astype(np.float64) for key, x in case.inputs.items()}, {})
        np.testing.assert_allclose(outcome.outputs["out"], expected["out"], rtol=1e-6)

    ours, theirs = side_by_side(ROUNDS, lambda: trial.judge(outcome), rival)
    return Row(f"judging 10^7 elements of `{case.op}`, float32", ours, "`assert_allclose`", theirs, at_most=1)


def memory(trial: Trial, outcome: Outcome) -> Row:
    case = trial.case
    tensors = sum(x.nbytes for x in (*case.inputs.values(), *case.upstream.values(), *outcome.results.values()))
    tracemalloc.start()
    trial.judge(outcome)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    work = f"peak memory of judging `{case.op}`{'' if case.check == 'forward' else ' and its gradient'}, 10^7 elements"
    return Row(work, tensors + peak, "the tensors alone", tensors, at_most=3, unit="B")


def rows() -> Iterator[Row]:
    with closing(Kernel(BackendChoice("numpy"), 60)) as kernel, np.errstate(all="ignore"):
        for op, names in (("minimum", "xy"), ("exp", "x")):
            trial = trial_of(kernel, op, "forward", names)
            yield timed(trial, trial.call())
        for check in ("forward", "grad"):
            trial = trial_of(kernel, "tanh", check, "x")
            yield memory(trial, trial.call())
