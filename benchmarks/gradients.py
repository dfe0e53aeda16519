"""The gradient check of one call against torch.autograd.gradcheck: the same float64 inputs, the same torch kernels."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from benchmarks.calls import Trial
from benchmarks.table import Row
from benchmarks.timing import side_by_side
from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.engine.kernel import Kernel

ROUNDS = 31
# By the number of inputs: how often the default mode is run, and the target against it.
DEFAULT_MODE = {1_000: (3, 100), 10_000: (1, 1_000)}
RFFT = {"axes": (0,), "normalization": "backward", "forward": True, "onesided": True}


class Op(NamedTuple):
    name: str
    in_torch: str
    shapes: tuple[tuple[tuple[int, ...], ...], ...]  # of its inputs, for each size
    attrs: dict[str, Any] = {}  # noqa: RUF012
    arguments: tuple[Any, ...] = ()  # that torch takes after the tensors


OPS = (
    Op("minimum", "minimum", (((500,), (500,)), ((5_000,), (5_000,)))),
    Op("tanh", "tanh", (((1_000,),), ((10_000,),))),
    Op("softmax", "softmax", (((10, 100),), ((100, 100),)), arguments=(-1,)),
    Op("matmul", "matmul", (((20, 25), (25, 20)), ((50, 100), (100, 50)))),
    Op("fft_r2c", "fft.rfft", (((1_000,),), ((10_000,),)), RFFT),
)


def case_of(op: Op, shapes: tuple[tuple[int, ...], ...]) -> Case:
    rng = np.random.default_rng(0)
    return Case(op.name, "grad", dict(zip("xy", map(rng.standard_normal, shapes), strict=False)), op.attrs)


def rival(op: Op, case: Case, fast_mode: bool) -> Callable[[], object]:
    import torch  # not before the kernel's process has been forked

    function = attrgetter(op.in_torch)(torch)
    leaves = [torch.tensor(array, requires_grad=True) for array in case.inputs.values()]
    return lambda: torch.autograd.gradcheck(lambda *at: function(*at, *op.arguments), leaves, fast_mode=fast_mode)


def compared(kernel: Kernel, op: Op, shapes: tuple[tuple[int, ...], ...]) -> Iterator[Row]:
    trial, size = Trial(kernel, case_of(op, shapes)), sum(map(math.prod, shapes))
    ours, fast = side_by_side(ROUNDS, trial.check, rival(op, trial.case, fast_mode=True))
    rounds, target = DEFAULT_MODE[size]
    (default,) = side_by_side(rounds, rival(op, trial.case, fast_mode=False))
    work = f"gradient of `{op.name}`, {size:,} inputs"
    yield Row(work, ours, "`torch.autograd.gradcheck`", default, faster=target)
    most = 1 if trial.oracle.spec.elementwise else 5 if size == min(DEFAULT_MODE) else None
    yield Row("the same", ours, "its `fast_mode`", fast, at_most=most)


def rows() -> Iterator[Row]:
    with closing(Kernel(BackendChoice("torch"), 60)) as kernel, np.errstate(all="ignore"):
        for op in OPS:
            for shapes in op.shapes:
                yield from compared(kernel, op, shapes)
