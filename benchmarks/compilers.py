"""The backends that compile: what a shared graph saves, and the whole catalogue in float32."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from benchmarks.table import Row
from benchmarks.timing import OPCHECK, command, seconds
from opcheck.backends.choice import BackendChoice
from opcheck.backends.outcome import Ending
from opcheck.cases.case import Case
from opcheck.engine.kernel import Kernel
from opcheck.spec.catalogue import Catalogue

SHAPES = 12
ALLOWED_SECONDS = {"torch-compile": 15 * 60, "jax": 5 * 60}


def sharing(backend: str, check: str) -> Row:
    def called(rows: int, shared: bool) -> None:
        arrays = [np.ones((rows, 3 * n + 5), np.float32) for n in range(SHAPES)]
        cases = [Case("softmax", check, {"x": x}, upstream={"out": x} if check == "grad" else {}) for x in arrays]
        if shared:
            kernel.share_graph(cases)
        assert {outcome.ending for outcome in kernel.call_many(cases, shared=shared)} == {Ending.RETURNED}

    with closing(Kernel(BackendChoice(backend), 60)) as kernel:
        kernel.open(Catalogue().get("softmax"), check)
        together, apart = seconds(lambda: called(3, True)), seconds(lambda: called(5, False))
    return Row(f"{SHAPES} shapes of `softmax` in one graph, {check} on `{backend}`", together, "a graph each", apart)


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache  # so that nothing has been compiled before
        yield sharing("torch-compile", "forward")
        yield sharing("jax", "grad")
        for backend, allowed in ALLOWED_SECONDS.items():
            words = "run", "--all", "--dtype", "float32", "--backend", backend, "--jobs", 2
            run = command(OPCHECK, *words, "--json", "-", may_find_faults=True)
            work = f"`{' '.join(map(str, words))}`, {run.cases:,} cases"
            yield Row(work, run.seconds, "the time allowed", allowed, at_most=1)
