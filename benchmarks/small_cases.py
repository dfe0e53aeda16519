"""A forward case of minimum in float32, against a bare loop and against Hypothesis."""

import os
from collections.abc import Iterator
from functools import cache

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from benchmarks.table import Row
from benchmarks.timing import medians, reported, seconds
from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.cases.case import aligned_inputs
from opcheck.cases.generate import Generator
from opcheck.spec.catalogue import Catalogue

ROUNDS = 3
CASES = 10_000
EXAMPLES = 300


def compare(x: np.ndarray, y: np.ndarray) -> None:
    assert np.array_equal(np.minimum(x, y), np.where((x < y) | (x != x), x, y), equal_nan=True)


def opcheck_case() -> float:
    """By the result's own clock, which leaves out the start of the processes."""
    (result,) = (
        result
        for result in reported("run", "minimum", "--dtype", "float32", "--cases", CASES, "--jobs", 1).results
        if result["check"] == "forward"
    )
    return result["seconds"] / result["cases"]


def opcheck_case_on_one_core() -> float:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return opcheck_case()
    finally:
        os.sched_setaffinity(0, cores)


@cache
def drawn_shapes() -> list[list[tuple[int, ...]]]:
    """Those of opcheck's cases, of which a few are long."""
    spec = Catalogue().get("minimum")
    cases = Generator(spec, NumpyBackend("cpu").support(spec), "forward", "float32", 0).cases(CASES)
    with np.errstate(all="ignore"):
        return [[array.shape for array in aligned_inputs(spec, case).values()] for case in cases]


def bare_case() -> float:
    shapes = drawn_shapes()

    def loop() -> None:
        for seed, (x, y) in enumerate(shapes):
            rng = np.random.default_rng(seed)
            compare(rng.standard_normal(x, np.float32), rng.standard_normal(y, np.float32))

    return seconds(loop) / len(shapes)


def hypothesis_case() -> float:
    examples = []
    shapes = hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=5)

    @settings(max_examples=EXAMPLES, database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(shapes.flatmap(lambda drawn: st.tuples(*(hnp.arrays(np.float32, shape) for shape in drawn.input_shapes))))
    def test(operands: tuple[np.ndarray, np.ndarray]) -> None:
        examples.append(compare(*operands))

    return seconds(test) / len(examples)


def rows() -> Iterator[Row]:
    pinned = [opcheck_case_on_one_core] * hasattr(os, "sched_setaffinity")
    ours, bare, hypothesis, *on_one_core = medians(ROUNDS, opcheck_case, bare_case, hypothesis_case, *pinned)
    yield Row("a forward case of `minimum`, float32, one job", ours, "a bare NumPy loop", bare, at_most=2.5)
    yield Row("the same", ours, "Hypothesis", hypothesis, faster=30)
    for cost in on_one_core:
        yield Row("the same, with worker and kernel on one core", cost, "a bare NumPy loop", bare)
