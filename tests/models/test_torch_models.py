"""`opcheck model` on torch models, as a user runs it."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT

MODELS = ROOT / "benchmarks/models"
MIXED, PLANTED = MODELS / "mixed.py", MODELS / "planted.py"


@pytest.fixture
def model(cli, write):
    """Checks a function of one tensor."""

    def run(body, *flags, given="torch.randn(4, 8)", top="", **environment):
        forward = f"def forward(x):\n    {body}\n\ndef get_model():\n    return forward\n"
        write("model.py", f"import torch\n{top}\n{forward}\ndef get_inputs():\n    return [{given}]\n")
        return cli("model", "model.py", "--json", "-", *flags, **environment)

    return run


def not_passed(run):
    return {(result["call"], result["status"]) for result in run.results if result["status"] != "pass"}


def assert_all_judged_and_right(run):
    assert (run.code, not_passed(run)) == (0, set()), run.err
    assert all(step["oracle"] for step in run.report["models"][0]["steps"])


def test_a_right_model_passes_in_every_float_with_each_call_judged(cli):
    run = cli("model", MIXED, "--train", "--dtype", "float16,bfloat16,float32,float64", "--json", "-")
    assert_all_judged_and_right(run)
    oracles = {(result["call"], result["oracle"]) for result in run.results}
    assert {("aten.gelu.default", "spec"), ("aten.convolution_backward.default", "measured")} <= oracles
    assert {"float16", "bfloat16", "float32", "float64"} <= {result["dtype"] for result in run.results}
    places = {(step["call"], step["where"], step["backward"]) for step in run.report["models"][0]["steps"]}
    assert {("aten.gelu.default", "mlp.1", False), ("aten.gelu_backward.default", "mlp.1", True)} <= places


def test_autocast_changes_the_dtypes_of_the_calls(cli):
    run = cli("model", MIXED, "--train", "--autocast", "bfloat16", "--json", "-")
    assert_all_judged_and_right(run)
    assert {result["dtype"] for result in run.results if result["call"] == "aten.addmm.default"} == {"bfloat16"}


def test_only_the_guilty_ops_are_blamed_and_their_cases_replay_without_the_model(cli):
    guilty = {
        "gelu.default": "mlp.1",
        "mm.default": "head",  # only for a transposed operand
        "native_batch_norm.default": "stem.1",  # only in what it writes in place
        "native_layer_norm.default": "norm",  # only in a result that its spec does not have
        "convolution_backward.default": "stem.4",
        "_scaled_dot_product_flash_attention_for_cpu_backward.default": "Model",  # beside a mask of the lowest float
    }
    planted = {"PLANTED": " ".join(guilty)}
    run = cli("model", MIXED, "--train", "--import", PLANTED, "--json", "-", **planted)
    assert (run.code, not_passed(run)) == (1, {(f"aten.{name}", "fail") for name in guilty})
    assert {r["call"][5:]: finding["where"] for r in run.results for finding in r["findings"]} == guilty
    sizes = [len(tensor["values"]) for finding in run.findings for tensor in finding["case"]["inputs"].values()]
    assert max(sizes) <= 32
    files = [finding["file"] for finding in run.findings]
    again = cli("replay", *files, "--backend", "torch", "--import", PLANTED, "--json", "-", **planted)
    assert [result["status"] for result in again.results] == ["fail"] * len(guilty)
    assert cli("replay", *files, "--backend", "torch").code == 0


def test_the_tutorial_goes_from_a_wrong_model_to_a_replayed_case(cli, tmp_path):
    shutil.copytree(ROOT / "examples/model", tmp_path / "examples/model")
    tutorial = (ROOT / "docs/models.md").read_text().split("\n## ")[1]
    (first, replay, mended), (shown, *_) = (
        re.findall(r"^\$ opcheck (.*)", tutorial, re.M),
        re.findall(r"^FAIL.*?replay:", tutorial, re.M | re.S),
    )
    run = cli(*shlex.split(first))
    assert run.code == 1
    assert re.sub(r"torch \S+", "", shown) in re.sub(r"torch \S+", "", run.out)
    assert f"replay: opcheck {replay}" in run.out
    assert cli(*shlex.split(replay)).code == 1
    kernels = tmp_path / "examples/model/overrides.py"
    kernels.write_text(
        kernels.read_text().replace(
            "    return 0.5", re.findall(r"```python\n(.*?)```", tutorial, re.S)[0] + "    return 0.5"
        )
    )
    assert cli(*shlex.split(mended)).code == 0


def test_random_uninitialised_and_value_free_calls_are_counted_apart(model):
    run = model("return torch.empty_like(x).copy_(x).t() + torch.rand(8, 4)")
    assert_all_judged_and_right(run)
    assert run.report["models"][0]["apart"] == {"uninitialised": 1, "value-free": 1, "random": 1}
    assert [result["call"] for result in run.results] == ["aten.copy_.default", "aten.add.Tensor"]


def test_a_call_with_no_reference_is_not_a_pass(model):
    twice = "def twice(x: torch.Tensor) -> torch.Tensor:\n    return x + x"
    custom = f"@torch.library.custom_op('mine::twice', mutates_args=())\n{twice}"
    run = model("return twice(x).exp()", "--strict", top=custom)
    assert (run.code, not_passed(run)) == (1, {("mine.twice.default", "inconclusive")})


def test_the_first_overflow_is_named_with_whether_it_was_right(model, write):
    body = "masked = x.masked_fill(x < 0, -torch.inf); return masked.softmax(0), (x + 20).exp().sin()"
    right = model(body, "--dtype", "float16", given="torch.ones(4, 8) - 2 * torch.eye(4, 8)")
    assert right.code == 0
    assert re.search("an infinity was aten.exp.default .*: rightly", right.report["models"][0]["first_nonfinite"])
    write(
        "naive.py",
        "import torch\nown = torch.library.Library('aten', 'IMPL')\n"
        "own.impl('tanh', lambda x: x.sinh() / x.cosh(), 'CPU')",
    )
    wrong = model("return (x + 100).tanh().cos()", "--import", "naive.py")
    assert not_passed(wrong) == {("aten.tanh.default", "fail")}
    assert re.search("a NaN was aten.tanh.default .*: wrongly", wrong.report["models"][0]["first_nonfinite"])


def test_a_float32_sum_may_drop_the_small_terms_of_a_cross_entropy_s_gradient(cli, write):
    """With the label's term in a partial sum, most probabilities are under half an ulp of it."""
    kernel = """
        def matmul(x, y):
            terms = x.astype(np.float32)[:, None, :] * y.astype(np.float32).T
            return sum(np.cumsum(terms[..., start::4], -1)[..., -1] for start in range(4)).astype(x.dtype)
    """
    write("kernels.py", kernel)
    rng = np.random.default_rng(0)
    gradient = np.exp(rng.normal(-18, 2, (1, 50257)))
    gradient[0, :2] = -1, 1
    for name, values in (("x", gradient), ("y", rng.normal(1, 0.6, (50257, 1)))):
        values.flat[:2] = values.flat[:2] if name == "x" else 1
        values.astype(np.float32).tofile(write(f"{name}.bin", ""))
    shapes = {"x": [1, 50257], "y": [50257, 1]}
    inputs = {name: {"dtype": "float32", "shape": shape, "file": f"{name}.bin"} for name, shape in shapes.items()}
    write("case.json", json.dumps({"op": "matmul", "inputs": inputs}))
    assert cli("replay", "case.json", "--backend", "kernels.py", "--strict").code == 0


def test_large_calls_and_repeats_are_sampled_and_the_report_says_so(model):
    body = "return [x.relu() for _ in range(3)], x @ x.T"
    run = model(body, "--cases", "2", "--import", PLANTED, given="torch.rand(1200, 1000)", PLANTED="relu.default")
    assert not_passed(run) == {("aten.relu.default", "fail")}
    assert (
        "3 were judged by a spec, 0 by measurement and 1 not at all; 3 large ones on a sample" in run.report["notes"][0]
    )


@pytest.mark.parametrize(
    ("body", "flags", "said"),
    [
        ("return x @ x", (), ("model.py:5", "does not run", "cannot be multiplied")),
        ("return x.argmax()", ("--train",), ("nothing that the model returns has a gradient",)),
        ("import os; os.abort()", (), ("the model's process", "SIGABRT")),
        ("return x +", (), ("model.py:5", "invalid syntax")),
        ("return x", ("--dtype", "int64"), ("a model is cast to one of",)),
        ("return x", ("--backend", "numpy"), ("does not run torch models",)),
    ],
)
@pytest.mark.one_in(3)
def test_a_model_that_does_not_run_is_misuse(model, body, flags, said):
    assert model(body, *flags).is_misuse(*said)


def test_a_saved_call_that_is_not_valid_is_misuse(cli, write):
    tensors = {"self": {"dtype": "float32", "shape": [2, 3], "values": [1]}}
    write("case.json", json.dumps({"op": "aten.mm.default", "inputs": tensors | {"mat2": tensors["self"]}}))
    assert cli("replay", "case.json", "--backend", "torch").is_misuse("not a valid call of aten.mm.default")


def test_a_workload_brings_a_model_s_shapes_to_the_gate(cli, model, write, tmp_path):
    saved = model("return x.T.softmax(1) * 0.123", "--save-workload", "work.json", given="torch.full((77, 5), 0.456)")
    assert saved.code == 0
    text = (tmp_path / "work.json").read_text()
    assert "123" not in text
    assert "456" not in text
    assert json.loads(text)["calls"][0]["inputs"] == {"x": {"dtype": "float32", "shape": [5, 77], "strides": [1, 5]}}
    kernel = """
        def softmax(x, axis):
            out = np.exp(x.astype(float) - x.max(axis, keepdims=True, initial=-np.inf))
            return (out / out.sum(axis, keepdims=True)).astype(x.dtype)

        def softmax_grad(x, out, out_grad, axis):
            is_special = x.shape == (5, 77) and not x.flags.c_contiguous
            return out * (out_grad - (out * out_grad).sum(axis, keepdims=True)) * (1 + is_special)
    """
    write("kernels.py", kernel)
    flags = ("softmax", "--backend", "kernels.py", "--dtype", "float32", "--cases", "4", "--no-shrink", "--jobs", "1")
    assert cli("gradcheck", *flags).code == 0
    assert cli("gradcheck", *flags, "--workload", "work.json").code == 1
    assert cli("gate", *flags, "--check", "grad", "--workload", "work.json").code == 1
    assert cli("run", *flags, "--workload", "work.json", "--json", "-").results[0]["cases"] > 10
    write("newer.json", text.replace('"format": 1', '"format": 2'))
    assert cli("run", *flags, "--workload", "newer.json").is_misuse("workload format 2")
    write("invalid.json", text.replace('"axis": 1', '"axis": 4'))
    assert cli("run", *flags, "--workload", "invalid.json").is_misuse("calls[0]", "no valid call of softmax")


WATCHED = """
    import json, os, runpy, sys, torch, opcheck
    planted = runpy.run_path(sys.argv[1])
    model = torch.nn.Sequential(torch.nn.Linear(6, 9), torch.nn.SiLU(), torch.nn.Dropout(), torch.nn.Linear(9, 1))
    optimisers = [torch.optim.AdamW(model.parameters(), foreach=True), torch.optim.SGD(model.parameters(), 0.1, 0.9)]
    with opcheck.watch(imports=sys.argv[1]) as report:
        for optimiser in optimisers * 2:
            optimiser.zero_grad()
            model(torch.randn(5, 6)).square().mean().backward()
            optimiser.step()
        with torch.inference_mode():
            model[0](torch.ones(2, 3, 6))
            torch.fft.hfft(torch.randn(3, 4, dtype=torch.complex64))  # which conjugates lazily
        torch.linalg.pinv(torch.randn(3, 4, dtype=torch.complex64))  # and so does this kernel
    print(json.dumps(report.to_json() | {"code": report.exit_code()}))
"""


def test_watch_judges_a_training_loop_with_its_optimiser(write, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANTED", "silu_backward.default")
    command = [sys.executable, write("train.py", WATCHED), PLANTED]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=True)
    report = json.loads(done.stdout)
    (failed,) = [result for result in report["results"] if result["status"] != "pass"]
    assert (report["code"], failed["call"], failed["cases"]) == (1, "aten.silu_backward.default", 4)
    assert [tensor["shape"] for tensor in failed["findings"][0]["case"]["inputs"].values()] == [[1, 1]] * 2
    places = {(step["call"], step["where"]) for step in report["models"][0]["steps"]}
    assert {("aten._foreach_lerp_.Scalar", "AdamW.step"), ("aten.add_.Tensor", "SGD.step")} <= places
    assert "aten.linear.default" not in {call for call, _ in places}
    assert "FAIL  aten.silu_backward.default" in done.stderr
    assert not (tmp_path / ".opcheck").exists()


def test_a_small_llama_has_no_false_failure(cli):
    assert_all_judged_and_right(
        cli("model", MODELS / "llama.py", "--train", "--dtype", "float32,bfloat16", "--json", "-")
    )


@pytest.mark.long
@pytest.mark.parametrize("name", ["mixtral", "distilgpt2", "resnet50", "whisper_tiny"])
def test_real_models_have_no_false_failure(cli, name):
    flags = ["--timeout", "60", *["--train"] * (name in ("mixtral", "distilgpt2"))]  # bfloat16 is slow without AVX-512
    assert_all_judged_and_right(
        cli("model", MODELS / f"{name}.py", *flags, "--dtype", "float32,bfloat16", "--json", "-")
    )


@pytest.mark.long
def test_every_planted_fault_is_blamed_on_its_own_op():
    command = [sys.executable, "-m", "benchmarks.models.faults"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert re.search(r"^(\d\d) of \1 faults", done.stdout, re.M), done.stdout
