"""Choosing a backend: frameworks, plugins, devices and other interpreters."""

import json
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from conftest import ROOT

VERSIONS = {"paddle": "3.3.1", "torch": "2.13.0", "jax": "0.10.2", "onnxruntime": "1.32.0"}
QUICK = ("run", "minimum", "--dtype", "float32", "--cases", 5)


@pytest.mark.parametrize("name", VERSIONS)
def test_the_report_says_which_framework_ran(cli, name):
    backend = cli(*QUICK, "--backend", name, "--json", "-").results[0]["backend"]
    assert (backend["name"], backend["version"].partition("+")[0], backend["device"]) == (name, VERSIONS[name], "cpu")
    assert Path(backend["location"]).name == name
    assert int(backend["commit"], 16)


def test_conventions_that_were_applied_are_listed(cli):
    run = cli("run", "remainder", "--dtype", "float32", "--backend", "onnxruntime")
    assert run.code == 0
    assert "convention applied: c-fmod" in run.out


@pytest.mark.parametrize("name", [*VERSIONS, "numpy"])
def test_a_device_that_is_not_there_is_refused(cli, name):
    assert cli(*QUICK, "--backend", name, "--device", "cuda:99").is_misuse("--device cuda:99")


def test_a_second_device_is_used(cli):
    flags = (*QUICK, "--backend", "jax", "--device", "cpu:1", "--json", "-")
    assert cli(*flags).is_misuse("cpu:1")
    run = cli(*flags, XLA_FLAGS="--xla_force_host_platform_device_count=2")
    assert (run.code, run.results[0]["backend"]["device"]) == (0, "cpu:1")


@pytest.fixture(scope="module")
def plugin_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    subprocess.run(["cp", "-r", ROOT / "examples/plugin", folder / "source"], check=True)
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--target", folder / "site", folder / "source"], check=True
    )
    return folder / "site"


def test_the_example_plugin_is_found_by_its_entry_point(cli, plugin_folder):
    run = cli("run", "minus", "--backend", "lists", "--json", "-", PYTHONPATH=str(plugin_folder))
    assert run.code == 0
    assert [result["dtype"] for result in run.results if result["status"] == "pass"] == ["float64"]
    assert cli("run", "minus", "--backend", "list", PYTHONPATH=str(plugin_folder)).is_misuse("did you mean 'lists'")


ACCELERATOR = """
import os
from opcheck.plugin import *

class Accelerator(Backend):
    broken = False

    def __init__(self, device):
        self.info = BackendInfo("board", "1", device)
        with open("loaded by", "a") as log:
            print(os.getppid(), file=log)

    def support(self, spec):
        return Support(forward=Form(frozenset()))

    def forward(self, spec, case, tensors):
        if tensors["x"].size > 4000:
            raise MemoryError("the board is full")
        self.broken |= bool(np.isnan(tensors["x"]).any())
        return {"out": np.fmin(tensors["x"], tensors["y"])}

    def synchronize(self):
        if self.broken:
            raise OSError("illegal address")

    def is_out_of_memory(self, error):
        return isinstance(error, MemoryError)

    def is_device_error(self, error):
        return isinstance(error, OSError)
"""


def test_a_device_error_replaces_the_process_and_a_full_device_is_no_fault(cli, write, tmp_path):
    write("board.py", ACCELERATOR)
    write("board-1.dist-info/METADATA", "Name: board\nVersion: 1\n")
    write("board-1.dist-info/entry_points.txt", "[opcheck.backends]\nboard = board:Accelerator\n")
    flags = ("--dtype", "float32,int8", "--backend", "board", "--device", "npu:0", "--json", "-")
    run = cli("run", "fmin", *flags, PYTHONPATH=str(tmp_path))
    integers, floats = (result for result in run.results if result["check"] == "forward")
    assert (integers["status"], integers["declined"]) == ("pass", 2)
    assert [(finding["kind"], finding["condition"]) for finding in floats["findings"]] == [("crash", "x is NaN")]
    assert len(set((tmp_path / "loaded by").read_text().split())) == 1, "one job for one accelerator"


@pytest.fixture
def bare_python(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    return tmp_path / "env/bin/python"


def test_another_interpreter_needs_no_opcheck(cli, write, bare_python):
    assert cli(*QUICK, "--python", bare_python).is_misuse("lacks numpy and ml_dtypes")
    (site,) = bare_python.parent.parent.glob("lib/*/site-packages")
    for package in (np, ml_dtypes):
        for path in Path(package.__path__[0]).parent.glob(f"{package.__name__}*"):
            (site / path.name).symlink_to(path)
    assert cli(*QUICK, "--python", bare_python, "--backend", "torch").is_misuse(f"{bare_python} -m pip install torch")
    kernel = write("k.py", f"import sys\nassert sys.executable == {json.dumps(str(bare_python))}\nminimum = np.fmin")
    run = cli("run", "minimum", "--dtype", "float32", "--python", bare_python, "--backend", kernel)
    assert run.code == 1
    assert f"--python {bare_python}" in run.out


def test_an_interpreter_that_is_not_there_is_refused(cli):
    assert cli(*QUICK, "--python", "no/such/python").is_misuse("no/such/python")
