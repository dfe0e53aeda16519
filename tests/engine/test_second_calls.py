"""A kernel without guard zones is called twice for a share of the cases, and that is enough to find its faults."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
import pytest

from opcheck.backends.choice import BackendChoice
from opcheck.backends.functions import FunctionBackend
from opcheck.cases.generate import Generator
from opcheck.core.results import BackendInfo
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

CALLS, WORKSPACE, SEEN = itertools.count(), np.empty(2**17, np.float32), set()


def counting(x, y):
    return np.asarray(next(CALLS))


def reusing_its_result(x, y):
    result = np.fmin(x, y)
    out = WORKSPACE[: result.size].reshape(result.shape) if result.size > 40 else np.empty_like(result)
    out[...] = result
    return out


def wrong_the_second_time(x, y):
    is_repeat = x.size > 40 and (key := (x.shape, x.tobytes(), y.tobytes())) in SEEN
    SEEN.update([key] if x.size > 40 else [])
    return np.fmax(x, y) if is_repeat else np.fmin(x, y)


class Functions(FunctionBackend):
    info = BackendInfo("functions", "1")
    guards = False

    def support(self, spec):
        return replace(super().support(spec), guards=self.guards)


@dataclass(frozen=True)
class Choice(BackendChoice):
    guards: bool = False

    def load(self):
        backend = Functions({"fmin": globals()[self.name]})
        backend.guards = self.guards
        return backend


@pytest.fixture
def start():
    kernels = []
    yield lambda *choice, **keys: kernels.append(Kernel(Choice(*choice, **keys), 10)) or kernels[-1]
    for kernel in kernels:
        kernel.close()


def called_twice(kernel, seed=0, **options):
    spec = Catalogue().get("fmin")
    cases = list(Generator(spec, kernel.open(spec), "forward", "float32", seed).cases())
    return [outcome.repeat is not None for outcome in kernel.call_many(cases, **options)]


def test_the_share_is_the_same_in_every_run_and_differs_between_seeds(start):
    kernel = start("counting")
    twice = called_twice(kernel, mostly_once=True)
    assert twice[0]
    assert 1 / 16 < np.mean(twice) < 1 / 3
    assert twice == called_twice(kernel, mostly_once=True) != called_twice(kernel, seed=1, mostly_once=True)


def test_replays_and_shrinking_always_call_twice(start):
    assert all(called_twice(start("counting")))


def test_a_kernel_between_guard_zones_is_always_called_again(start):
    kernel, spec = start("counting", guards=True), Catalogue().get("fmin")
    cases = list(Generator(spec, kernel.open(spec), "forward", "float32", 0).cases(40))
    numbers = [int(outcome.outputs["out"]) for outcome in kernel.call_many(cases, mostly_once=True)]
    assert min(np.diff(numbers)) >= 2


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "kind"), [("reusing_its_result", "aliasing"), ("wrong_the_second_time", "nondeterminism")]
)
def test_a_fault_that_only_a_second_call_shows_is_found(start, name, kind, seed):
    result = run_unit(Unit(Catalogue().get("fmin"), "forward", "float32"), start(name), Settings(seed, shrink=False))
    assert kind in [finding.kind for finding in result.findings]
