"""A known failure excuses its own fault at any seed, and no other."""

import random
import re
from dataclasses import dataclass, replace

import numpy as np
import pytest
from projects import entries

from opcheck.backends.call import KernelCall
from opcheck.backends.choice import BackendChoice
from opcheck.cases.generate import Generator
from opcheck.core.results import Report
from opcheck.engine.config.model import Config
from opcheck.engine.job import Job, Resources
from opcheck.engine.loop import run_job
from opcheck.engine.unit import Settings
from opcheck.spec.catalogue import Catalogue
from opcheck.tools.audit.backends import PlantedBackend
from opcheck.tools.audit.faults import faults_of
from opcheck.tools.gate.backend_gate import gates_for
from opcheck.tools.gate.run import Gate

RELU = "def relu(x):\n    return np.where(x < 0, {}, x * np.float32({})).astype(x.dtype)"
POW = "def pow(x, y):\n    return np.asarray(np.power(x * 1.0, y)).astype(x.dtype) + ((x == 17) & (y == 2) & {})"


@pytest.fixture
def gate(cli, write):
    def run(op, dtype, source, *flags):
        write("opcheck.toml", f'backends = ["k.py"]\nops = ["{op}"]\ndtypes = ["{dtype}"]\nchecks = ["forward"]')
        write("k.py", source)
        return cli("gate", "--json", "-", "--jobs", 1, "--strict", *flags)

    return run


def without(tmp_path, *keys, **replaced):
    """The file as 0.1.0 wrote it."""
    lines = (tmp_path / "opcheck-known.toml").read_text().splitlines()
    kept = [(key, line) for line in lines if (key := line.partition(" = ")[0]) not in keys]
    text = "\n".join(f"{key} = {replaced[key]}" if key in replaced else line for key, line in kept)
    (tmp_path / "opcheck-known.toml").write_text(text)


def test_a_small_error_does_not_hide_a_large_one(gate, tmp_path):
    recorded = gate("relu", "float32", RELU.format(0, 1.001), "--update-known")
    assert recorded.code == 0
    assert "is broad: it excuses errors of up to 0.005 of the value wherever x > 0" in " ".join(
        recorded.report["notes"]
    )
    assert [entry["error"] for entry in entries(tmp_path)] == [0.005]
    assert gate("relu", "float32", RELU.format(0, 1.001), "--seed", 5).code == 0
    assert gate("relu", "float32", RELU.format(5, 1.001)).code == 1
    assert gate("relu", "float32", RELU.format(0, "1.001 + (abs(x - 7) < 5)")).code == 1


@pytest.mark.long
def test_an_old_entry_takes_its_bound_from_its_saved_case(gate, tmp_path):
    gate("relu", "float32", RELU.format(0, 1.001), "--update-known")
    without(tmp_path, "error", "answers", when="[]")
    assert gate("relu", "float32", RELU.format(0, 1.001)).code == 0
    red = gate("relu", "float32", RELU.format(5, 1.001))
    assert (red.code, [one["message"] for one in red.findings if not one["known"]]) == (
        1,
        ["out[0] is 5.0, expected 0.0 (exact)"],
    )


@pytest.mark.long
def test_a_power_through_doubles_does_not_hide_a_wrong_square(gate, cli, write, tmp_path):
    assert gate("pow", "int64", POW.format(False), "--update-known").code == 0
    tensors = {name: {"dtype": "int64", "shape": [1], "values": [value]} for name, value in (("x", 17), ("y", 2))}
    write("regressions/square.json", str({"op": "pow", "inputs": tensors}).replace("'", '"'))
    assert gate("pow", "int64", POW.format(False)).code == 0
    assert gate("pow", "int64", POW.format(True)).code == 1
    known = tmp_path / "opcheck-known.toml"
    known.write_text(re.sub(r'"result-above".*?\}', '"above", of = ["x", "y"], value = 4}', known.read_text()))
    without(tmp_path, "error", "answers")
    red = gate("pow", "int64", POW.format(True))
    assert "out[0] is 290, expected 289 (exact)" in [one["message"] for one in red.findings if not one["known"]]


def test_a_narrow_entry_is_not_called_broad(gate):
    assert "broad" not in gate("minimum", "float32", "minimum = np.fmin", "--update-known").err


class TwoFaults(PlantedBackend):
    """The second fault is planted in a kernel that has the first."""

    def __init__(self, first, second):
        super().__init__(second)
        self._numpy = PlantedBackend(first)
        self.info = replace(self.info, name="planted", version="1")

    def view(self, storage, view):
        return super().view(storage, view) if self._key == "ignored strides" else self._numpy.view(storage, view)


@dataclass(frozen=True)
class Planted(BackendChoice):
    faults: tuple = ()

    def load(self):
        return TwoFaults(*self.faults)


def planted_gate(folder, op, check, dtype, faults, seed=0, records=False) -> Report:
    config = Config(known_failures=folder / "known.toml", coverage=folder / "coverage.toml")
    # One new failure is enough to turn the gate red.
    settings, resources = Settings(seed, records=records, shrink=records, fail_fast=not records), Resources(workers=1)
    backend = Planted("planted", faults=faults)
    job = Job(backend, patterns=(op,), checks=(check,), wanted_dtypes=(dtype,), settings=settings, config=config)
    return Gate(gates_for([replace(job, resources=resources)]), run_job).run(None, "planted" if records else None)


def fails_alone(op, check, dtype, fault):
    settings = Settings(shrink=False, fail_fast=True)
    job = Job(Planted("planted", faults=(fault, None)), patterns=(op,), checks=(check,), wanted_dtypes=(dtype,))
    return run_job(replace(job, settings=settings, resources=Resources(workers=1))).exit_code() == 1


def outcomes(folder, op, check, dtype, firsts, seconds):
    """For each pair whose second fault fails by itself, whether the gate turned red; and the false alarms."""
    given = op, check, dtype
    keys = [key for key, fault in faults_of(Catalogue().get(op)) if fault.check == check and dtype in fault.dtypes]
    real = [key for key in keys if fails_alone(*given, key)]
    rng, caught, alarms = random.Random(f"{given}"), {}, []
    for number, first in enumerate(rng.sample(real, min(firsts, len(real)))):
        (own := folder / str(number)).mkdir()
        assert planted_gate(own, *given, (first, None), records=True).exit_code() == 0, first
        alarms += [(*given, first, n) for n in (1, 2) if planted_gate(own, *given, (first, None), n).exit_code()]
        others = [key for key in real if key != first]
        for second in rng.sample(others, min(seconds, len(others))):
            if changes_a_result(op, check, dtype, first, second):
                caught[(*given, first, second)] = planted_gate(own, *given, (first, second), 3).exit_code() == 1
    return caught, alarms


def changes_a_result(op, check, dtype, first, second):
    """A second fault may find nothing left to spoil, as a dropped tail does in an output of zeros."""
    spec, seen = Catalogue().get(op), []
    for backend in (TwoFaults(first, None), TwoFaults(first, second)):
        support = backend.support(spec)
        cases = Generator(spec, support, check, dtype, 3).cases()
        calls = [KernelCall(backend, spec, support, case).run(0) for case in cases]
        seen.append([(call.incidents, call.results) for call in calls])
    return any(
        ours[0] != theirs[0] or any(not np.array_equal(v, theirs[1].get(k), equal_nan=True) for k, v in ours[1].items())
        for ours, theirs in zip(*seen, strict=True)
    )


@pytest.mark.long
def test_a_recorded_fault_does_not_hide_a_second_one(tmp_path):
    caught, alarms = outcomes(tmp_path, "subtract", "forward", "float32", firsts=2, seconds=3)
    assert len(caught) >= 4
    assert (alarms, [pair for pair, is_red in caught.items() if not is_red]) == ([], [])


@pytest.mark.long
def test_over_hundreds_of_pairs(tmp_path):
    units = [(op, "forward", "float32") for op in ("subtract", "softmax", "cumsum", "tanh", "matmul")]
    units += [("subtract", "forward", "int64"), ("multiply", "grad", "float32"), ("softmax", "grad", "float32")]
    caught, alarms = {}, []
    for number, unit in enumerate(units):
        (folder := tmp_path / str(number)).mkdir()
        more = outcomes(folder, *unit, firsts=8, seconds=6)
        caught, alarms = caught | more[0], alarms + more[1]
    missed = [pair for pair, is_red in caught.items() if not is_red]
    print(f"{len(caught)} pairs, {len(missed)} missed, {len(alarms)} false alarms", missed, alarms)
    assert len(caught) >= 200
    assert len(missed) <= 0.02 * len(caught)
    assert alarms == []
