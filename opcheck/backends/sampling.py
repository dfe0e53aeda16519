"""Seeds the generators and calls a random op many times. Runs in the kernel's process."""

import random
import sys
import time
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from opcheck.backends.base import Backend
from opcheck.backends.call import KernelCall
from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.spec.model import Spec

# By library, the function that seeds its global generator. A kernel may draw from any that it has imported.
SEEDERS = {"torch": "manual_seed", "paddle": "seed", "onnxruntime": "set_seed", "mlx.core": "random.seed"}
_TIME_SHARE = 0.5  # of one call's limit, after which no more calls are made


def seed_generators(seed: int) -> None:
    """Once for a case and not for each call, so that a generator which never advances shows."""
    random.seed(seed)
    np.random.seed(seed)
    for library, name in SEEDERS.items():
        if module := sys.modules.get(library):
            seeder: Any = reduce(getattr, name.split("."), module)
            seeder(seed)


def sampled(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    """The first call's outcome, with the outputs of all calls as its `samples`."""
    seed_generators(case.seed)
    backend.forget_generators()
    first = KernelCall(backend, spec, support, case)
    outcome, started = first.run(timeout), time.perf_counter()
    if outcome.ending is not Ending.RETURNED or case.check != "forward":
        return outcome
    is_spent = case.inplace or outcome.incidents or support.limits.overwrites or support.buffers
    drawn = [outcome.outputs]
    for number in range(1, case.calls):
        if number > 1 and time.perf_counter() - started > _TIME_SHARE * timeout:
            break
        its_own = replace(case, seed=case.seed + number)  # for a kernel that is handed its seed
        its_own.resolved = case.resolved
        call = KernelCall(backend, spec, support, its_own, placed=None if is_spent else first.placed)
        later = call.run(timeout)
        if later.ending is Ending.OUT_OF_MEMORY:
            break
        if later.ending is not Ending.RETURNED:
            return later
        if _forms(later) != _forms(outcome):
            return replace(outcome, repeat=later)
        outcome.incidents = outcome.incidents or later.incidents or call.reuses_results_of(first)
        drawn.append(later.outputs)
    outcome.samples = {key: np.stack([one[key] for one in drawn]) for key in outcome.outputs}
    return outcome


def _forms(outcome: Outcome) -> dict[str, Any]:
    return {key: (array.shape, array.dtype) for key, array in outcome.outputs.items()}
