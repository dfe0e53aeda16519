"""`torch-compile` on the real compiler, and the graphs that its cases share."""

import json
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import OPCHECK, ROOT, TIMEOUT

from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.cases.compilations import signature
from opcheck.cases.source import Sampling, StrataSource
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

FAULTS = str(Path(__file__).with_name("inductor_faults.py"))


@pytest.fixture(scope="module")
def kernel():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TORCHDYNAMO_SUPPRESS_ERRORS", "1")  # with which a compile error would end in eager mode
        with closing(Kernel(BackendChoice("torch-compile", imports=(FAULTS,)), TIMEOUT)) as one:
            yield one


class Given(StrataSource):
    def __init__(self, cases):
        object.__setattr__(self, "given", cases)

    def cases(self, sampling, count):
        return self.given


def checked(kernel, op, check="forward", shapes=(), cases=4, shrink=False):
    unit = Unit(Catalogue().get(op), check, "float32")
    if shapes:
        unit = replace(unit, source=Given([Case(op, check, {"x": np.ones(shape, np.float32)}) for shape in shapes]))
    result = run_unit(unit, kernel, Settings(cases=cases, shrink=shrink))
    assert result.error is None, result.error
    return result


@pytest.mark.parametrize(("op", "check"), [("add", "forward"), ("matmul", "grad"), ("gather", "forward")])
@pytest.mark.one_in(2)
def test_right_kernels_pass(kernel, op, check):
    result = checked(kernel, op, check, cases=14)
    assert (result.status, result.declined) == ("pass", 0)
    assert result.cases > 10
    assert not [note for note in result.notes if "alone" in note]


def test_a_fault_of_dynamic_shapes_is_found_and_named(kernel):
    result = checked(kernel, "sin", cases=14, shrink=True)
    assert [(one.kind, one.case["modes"]) for one in result.findings] == [("value", ["dynamic"])]
    assert "dynamic" in result.findings[0].condition


def test_the_backward_is_compiled_and_its_backward_is_unsupported(kernel):
    assert [one.subjects for one in checked(kernel, "sinh", "grad", cases=2).findings] == [["x_grad"]]
    assert checked(kernel, "sinh", "grad2").status == "unsupported"


def test_a_fault_of_the_shared_graph_alone_is_only_noted(kernel):
    result = checked(kernel, "tanh", shapes=[(2,), (3,)])
    assert (result.status, result.cases) == ("pass", 2)
    assert "passed alone, but not in one graph with others" in result.notes[0]


@pytest.mark.parametrize(("op", "kind", "words"), [("exp", "raises", "no lowering"), ("erf", "crash", "SIGABRT")])
@pytest.mark.one_in(2)
def test_a_case_that_stops_the_compiler_gets_the_blame(kernel, op, kind, words):
    result = checked(kernel, op, shapes=[(2,), (3,), (2, 2, 2), (4,)])
    (finding,) = result.findings
    assert (finding.kind, finding.case["inputs"]["x"]["shape"]) == (kind, [2, 2, 2])
    assert words in finding.message
    assert result.cases >= 3


def test_a_shared_graph_gives_the_bits_of_each_call_alone(kernel):
    spec, rng = Catalogue().get("softmax"), np.random.default_rng(0)
    cases = [Case("softmax", "forward", {"x": rng.standard_normal((3, n), np.float32)}) for n in (37, 300, 37)]
    kernel.open(spec)
    assert kernel.share_graph(cases) == len(cases)
    shared = [outcome.outputs["out"].tobytes() for outcome in kernel.call_many(cases, shared=True)]
    assert shared == [kernel.call(case).outputs["out"].tobytes() for case in cases]


def test_a_run_keeps_to_its_number_of_compilations_and_seeds_vary_them(kernel):
    spec = Catalogue().get("sum")
    support = kernel.open(spec)
    runs = [list(StrataSource().cases(Sampling(spec, support, "forward", "float32", seed), None)) for seed in range(4)]
    for cases in runs:
        assert len(set(map(signature, cases))) == support.compiled_calls["forward"] < len(cases) / 2
        assert any(case.modes for case in cases)
        assert any(np.isnan(case.inputs["x"]).any() for case in cases)
    assert len({frozenset(layout for case in cases for layout in case.layouts.values()) for cases in runs}) > 1


@pytest.mark.long
def test_a_script_compiles_the_call_too(cli, tmp_path):
    case = {"op": "sin", "modes": ["dynamic"], "inputs": {"x": {"dtype": "float32", "shape": [2], "values": [1]}}}
    (tmp_path / "case.json").write_text(json.dumps(case))
    run = cli("replay", "case.json", "--backend", "torch-compile", "--import", FAULTS, "--script", "--timeout", TIMEOUT)
    assert "torch.compile(" in run.out, run.err
    done = subprocess.run([sys.executable, "-c", run.out], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)


@pytest.mark.parametrize(
    ("environment", "words"), [({"TORCH_COMPILE_DISABLE": "1"}, "switched off"), ({"CXX": "absent"}, "C++ compiler")]
)
def test_without_a_compiler_nothing_passes(cli, environment, words):
    run = cli("run", "sin", "--backend", "torch-compile", "--jobs", 1, **environment)
    assert run.is_misuse("cannot compile", words)


def forward_results(backend, folder, *selection):
    words = "run", *selection, "--dtype", "float32", "--check", "forward", "--backend", backend, "--no-shrink"
    done = subprocess.run([OPCHECK, *words, "--json", "-"], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1, 5), done.stderr  # 5 where an op has no kernel in this dtype
    return json.loads(done.stdout)["results"]


def ordinary_failures(results):
    return {r["op"] for r in results for f in r["findings"] if (f["grade"], f["reach"]) == ("fail", "ordinary")}


FAMILIES = sorted(folder.name for folder in (ROOT / "specs").iterdir() if any(folder.glob("*.yaml")))
LISTED = {"expm1", "elu", "selu", "erf", "atanh", "floor_divide", "remainder"}
LISTED |= {"rnn", "gru", "fused_adamw", "grouped_matmul", "grouped_inner_matmul", "fake_quantize"}
LISTED |= {"masked_select", "unique", "unique_consecutive", "dropout_with_mask", "uniform_like", "poisson"}
BY_CHANCE = {"divide", "stft", "gammaincc", "celu"}  # these need a call that a seed may not pick


@pytest.mark.long
@pytest.mark.parametrize("family", FAMILIES)
def test_every_ordinary_failure_in_float32_is_on_the_findings_page(tmp_path, family):
    ops = [spec.op for spec in Catalogue().specs.values() if spec.family == family and spec.calls.texts.get("aten")]
    results = forward_results("torch-compile", tmp_path, *ops)
    assert sum(result["cases"] > 0 for result in results) > len(results) / 2
    assert [note for result in results for note in result.get("notes", ()) if "passed alone" in note] == []
    assert LISTED.intersection(ops) <= ordinary_failures(results)
    if others := ordinary_failures(results) - LISTED - BY_CHANCE:
        assert others == ordinary_failures(forward_results("torch", tmp_path, *others))


@pytest.mark.long
def test_jax_runs_the_whole_catalogue_in_float32(tmp_path):
    assert sum(result["cases"] > 0 for result in forward_results("jax", tmp_path, "--all")) >= 130
