"""The `numpy` backend passes every check."""

import numpy as np
import pytest

from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.backends.numpy_kernels.samplers import multinomial


def statuses(run):
    """An op need not have a NumPy kernel."""
    kernels = NumpyBackend("cpu").functions
    return {result["status"] for result in run.results if result["op"] in kernels}


@pytest.mark.parametrize("command", ["run", "gradcheck"])
def test_a_sample_of_every_ops_cases_passes(cli, command):
    run = cli(command, "--all", "--dtype", "float32,complex128,int64,bool", "--cases", 12, "--strict", "--json", "-")
    assert run.code == 0, run.err
    assert statuses(run) == {"pass"}


@pytest.mark.long
@pytest.mark.parametrize("command", ["run", "gradcheck"])
@pytest.mark.parametrize("seed", range(20))
def test_the_whole_catalogue_passes(cli, command, seed):
    run = cli(command, "--all", "--seed", seed, "--strict", "--json", "-")
    assert run.code == 0, run.err
    assert statuses(run) == {"pass"}
    assert max(result["unresolved"] or 0 for result in run.results) < 0.2


@pytest.mark.parametrize("seed", range(1, 20))
@pytest.mark.one_in(7)
def test_the_main_job_passes(cli, seed):
    run = cli("run", "minimum", "fmin", "--seed", seed, "--strict")
    assert run.code == 0, run.out


def test_multinomial_takes_weights_whose_sum_overflows():
    np.random.seed(0)
    assert set(multinomial(np.array([1e308, 0, 1e308]), 64, True)) == {0, 2}
