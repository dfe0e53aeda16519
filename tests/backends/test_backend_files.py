"""A file that defines a `Backend` is a plugin with no packaging."""

import re

import pytest
from conftest import ROOT, check_backend

import opcheck.plugin

LISTS = ROOT / "examples/plugin/opcheck_lists.py"
HEAD = "from opcheck.plugin import Backend, Form, Support\n"
NEGATING = """
class Base(Backend):
    def support(self, spec):
        return Support(forward=Form.complete(spec)) if spec.op == "abs" else Support()

class Wrong(Base):
    def forward(self, spec, case, tensors):
        return {"out": -tensors["x"]}
"""
RIGHT = "class Right(Base):\n    def forward(self, spec, case, tensors): return {'out': abs(tensors['x'])}\n"
FEW = ("--dtype", "float32", "--cases", 8, "--jobs", 1)


def test_the_example_plugin_runs_as_a_file(cli):
    run = cli("run", "minus", "--backend", LISTS, "--dtype", "float64", "--cases", 8, "--json", "-")
    assert (run.code, run.results[0]["status"]) == (0, "pass")
    assert (run.results[0]["backend"]["name"], run.results[0]["backend"]["version"]) == (str(LISTS), "1.0")


def test_the_replay_command_of_a_finding_names_the_file(cli, write):
    write("mine.py", HEAD + NEGATING)
    run = cli("run", "abs", "--backend", "mine.py", *FEW)
    command = re.search(r"replay: opcheck (.*--backend mine.py)", run.out)[1]
    assert (run.code, cli(*command.split()).code) == (1, 1)


def test_all_chooses_among_several(cli, write):
    source = HEAD + NEGATING + RIGHT
    assert cli("run", "abs", "--backend", write("two.py", source)).is_misuse("Wrong and Right", "__all__")
    assert cli("run", "abs", "--backend", write("one.py", source + "__all__ = ['Right']"), *FEW).code == 0


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("class Mine(Backend): pass", "Mine must define forward and support"),
        (NEGATING + "    def __init__(self, device): 1 / 0", "mine.py:11: Wrong('cpu') raised ZeroDivisionError"),
        (NEGATING + "    info = 'mine'", "Wrong.info must be a BackendInfo"),
    ],
)
def test_a_class_that_cannot_be_used(cli, write, source, words):
    assert cli("run", "abs", "--backend", write("mine.py", HEAD + source)).is_misuse(words)


def test_the_bundled_openvino_backend_could_be_a_third_partys(cli, write):
    source = (ROOT / "opcheck/backends/frameworks/openvino_backend.py").read_text()
    file = write("vendor.py", re.sub(r"from opcheck\S+ import", "from opcheck.plugin import", source))
    assert cli("run", "abs", "--backend", file, *FEW).code == 0


ARRAY_API = """
import array_api_strict
from opcheck.plugin import ArrayApiBackend

class Mine(ArrayApiBackend):
    def __init__(self, device):
        super().__init__(device, array_api_strict)
"""
LIKE_JAX = """
from types import SimpleNamespace
from opcheck.plugin import Dialect, FrameworkBackend

class Mine(FrameworkBackend):
    has_gradients = False

    def bind(self, spec):
        return Dialect("jax", SimpleNamespace(numpy=np)).bind(spec)
"""


@pytest.mark.parametrize("source", [ARRAY_API, LIKE_JAX], ids=["array_api", "jax"])
def test_a_runtime_that_speaks_a_dialect_gets_the_catalogue(write, source):
    file = write("mine.py", source)
    assert [check_backend(file, op, cases=8).status for op in ("tanh", "max", "stanh")] == [
        "pass",
        "pass",
        "unsupported",
    ]


def test_the_plugin_module_has_no_other_names():
    assert not hasattr(opcheck.plugin, "OpenVinoBackend")
