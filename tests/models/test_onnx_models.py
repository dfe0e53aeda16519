"""`opcheck model` on ONNX files, with ONNX Runtime as it is and with faults planted in it."""

import json
import shlex
import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import OPCHECK, ROOT
from onnx_runtimes import faulty_runtime, model_of, network

from opcheck.engine.options import jobs_for
from opcheck.tools.model.fusion import smallest_failing
from opcheck.tools.model.onnx_walk import Walk
from opcheck.tools.model.request import ModelRequest
from opcheck.tools.model.run import check_model

NODES = {node.op_type: node.name for node in network().graph.node}
FLOW = """
<ir_version: 10, opset_import: ["" : 20, "local" : 1]>
flow (float[3, 4] x) => (float[3, 4] y, float[2, 3, 4] each, float[4, 3] sums) {
    [positive] flag = Greater (three, two)
    [branch] chosen = If (flag) <
        then_branch = yes () => (float[3, 4] a) { [root] b = Abs (x) [sqrt] a = Sqrt (b) },
        else_branch = no () => (float[3, 4] c) { [neg] c = Neg (x) }>
    [loop] y, each = Loop (two, "", chosen) <body = body (int64 i, bool go, float[3, 4] s) =>
        (bool more, float[3, 4] t, float[3, 4] u) {
            more = Identity (go) [step] t = local.Step (s, x) [cos] u = Cos (t) }>
    [scan] total, sums = Scan (zeros, y) <num_scan_inputs = 1, scan_input_directions = [1], scan_output_axes = [1],
        body = adding (float[4] sum, float[4] row) => (float[4] next, float[4] copy) {
            next = Sub (sum, row) copy = Identity (next) }>
}
<domain: "local", opset_import: ["" : 20]>
Step (p, q) => (r) { w = Mul (p, q) r = Atan (w) }
"""


def flow():
    return model_of(FLOW, two=np.int64(2), three=np.int64(3), zeros=np.zeros(4, np.float32))


@pytest.fixture
def checked(tmp_path):
    """A model's report, without the cost of starting the command."""

    def run(model, runtime=None, **options):
        onnx.save(model, tmp_path / "model.onnx")
        if runtime:
            (tmp_path / "runtime.py").write_text(runtime)
        options.setdefault("backend", str(tmp_path / "runtime.py") if runtime else "onnxruntime")
        (job,) = jobs_for(None, out_dir=tmp_path, **options)
        return check_model(ModelRequest(tmp_path / "model.onnx"), job)

    return run


def blamed(report):
    assert [result.error for result in report.results if result.error] == []
    return [(result.call, finding.where) for result in report.results for finding in result.findings]


@pytest.mark.parametrize("backend", ["onnxruntime", "onnx:onnx.reference", str(ROOT / "examples/onnx_runtime.py")])
@pytest.mark.one_in(2)
def test_every_node_of_a_right_model_is_judged_and_passes(checked, backend):
    report = checked(network(), backend=backend)
    assert (blamed(report), report.exit_code(strict=True)) == ([], 0)
    assert [(step.call, step.where) for step in report.models[0].steps] == list(NODES.items())
    oracles = {result.call: result.oracle for result in report.results}
    assert (oracles["Softmax"], oracles["LRN"]) == ("spec", "measured")


@pytest.mark.parametrize("kind", NODES)
@pytest.mark.one_in(8)
def test_a_node_that_is_a_thousandth_off_is_blamed_and_no_other(checked, kind):
    assert blamed(checked(network(), faulty_runtime(kind), no_shrink=True)) == [(kind, NODES[kind])]


def test_the_nodes_after_a_nan_get_the_right_values(checked):
    report = checked(network(), faulty_runtime("LRN", number="nan"), no_shrink=True)
    assert blamed(report) == [("LRN", "/stem/lrn")]
    assert "LRN in /stem/lrn (call 4): wrongly" in report.models[0].first_nonfinite
    assert all(step.oracle for step in report.models[0].steps)


def test_a_node_that_crashes_the_runtime_is_blamed_and_the_rest_are_judged(checked):
    runtime = faulty_runtime("Erf").replace(
        "            result, ", "            __import__('os').abort()\n            result, "
    )
    report = checked(network(), runtime, no_shrink=True)
    assert blamed(report) == [("Erf", "/text/erf")]
    assert [finding.kind for result in report.results for finding in result.findings] == ["crash"]
    assert len(report.models[0].steps) == len(NODES)


@pytest.mark.parametrize(
    ("kind", "fused_with", "call", "op"),
    [("Erf", None, "Erf", "erf"), ("LRN", None, "LRN", "onnx_graph"), ("Erf", "Div", "Div+Erf", "onnx_graph")],
)
@pytest.mark.one_in(3)
def test_a_finding_has_a_small_case_that_replays_without_the_model(cli, tmp_path, kind, fused_with, call, op):
    onnx.save(network(), tmp_path / "model.onnx")
    (tmp_path / "runtime.py").write_text(faulty_runtime(kind, fused_with=fused_with))
    run = cli("model", "model.onnx", "--backend", "runtime.py", "--json", "-", COLUMNS="200")
    ((result, (finding,)),) = [(one, one["findings"]) for one in run.results if one["findings"]]
    assert (run.code, result["call"], finding["where"]) == (1, call, NODES[fused_with or kind])
    assert finding["case"]["op"] == op
    assert len(json.dumps(finding["case"])) < 600
    assert finding["condition"] == ("the graph optimiser is on" if fused_with else None)
    (tmp_path / "model.onnx").unlink()
    command = next(line for line in run.err.splitlines() if "replay: " in line)
    assert cli(*shlex.split(command.partition("replay: opcheck")[2])).code == 1
    assert cli("replay", finding["file"], "--backend", "onnxruntime").code == 0


def test_a_mask_and_an_exponent_do_not_hide_a_fused_fault(checked):
    text = """<ir_version: 10, opset_import: ["" : 20]> g (float[8, 8] x) => (float[8, 8] y) {
        a = Pow (x, two) b = Add (a, mask) c = Softmax (b) d = Sub (c, x) y = Pow (d, two) }"""
    mask = np.where(np.tri(8), 0, np.finfo(np.float32).min).astype(np.float32)
    model = model_of(text, two=np.float32(2), mask=mask)
    assert blamed(checked(model)) == []
    assert blamed(checked(model, faulty_runtime("Softmax", fused_with="Add"), no_shrink=True)) == [
        ("Add+Softmax", "Add_1")
    ]


def test_a_fused_fault_is_found_wherever_the_parts_are_cut(checked):
    kinds = ["Neg"] * 47 + ["Abs", "Sqrt"] + ["Neg"] * 30 + ["Abs", "Sqrt", "Neg"]
    body = " ".join(f"t{place + 1} = {kind} (t{place})" for place, kind in enumerate(kinds))
    model = model_of(
        f'<ir_version: 10, opset_import: ["" : 20]> g (float[4] t0) => (float[4] t{len(kinds)}) {{ {body} }}'
    )
    report = checked(model, faulty_runtime("Sqrt", fused_with="Abs"), no_shrink=True)
    assert blamed(report) == [("Abs+Sqrt", "Abs_47")]
    wrong = [step.where for step in report.models[0].steps if step.status == "fail"]
    assert wrong == ["Abs_47", "Sqrt_48", "Abs_79", "Sqrt_80"]


@pytest.mark.parametrize("needed", [{0}, {47}, {11, 12}, {3, 20, 41}, {23, 24, 25}])
def test_narrowing_keeps_only_the_steps_that_the_fault_needs(needed):
    assert smallest_failing(range(48), lambda steps: needed <= set(steps)) == sorted(needed)


def test_nodes_in_subgraphs_and_functions_are_judged(checked):
    assert blamed(checked(flow())) == []
    report = checked(flow(), faulty_runtime("Cos"), no_shrink=True)
    assert blamed(report) == [("Cos", "loop/body/cos")]
    calls = {step.call: step.calls for step in report.models[0].steps}
    assert (calls["Sqrt"], calls["Atan"], calls["Sub"], "Neg" in calls) == (1, 2, 3, False)


class Reference:
    """A visitor that only computes."""

    def run(self, node):
        from opcheck.oracle.measured.onnx_nodes import evaluated

        return evaluated(node.proto, {"": 20}, node.inputs)

    enter = leave = follow = lambda *_: None


def test_the_walk_computes_what_the_whole_model_does(tmp_path):
    feed, model = {"x": np.random.default_rng(0).standard_normal((3, 4), np.float32)}, flow()
    whole = onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)
    walked = Walk(tmp_path, Reference()).run(onnx.inliner.inline_local_functions(model).graph, feed)
    for ours, theirs in zip(walked, whole, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, strict=True)


def test_the_walk_holds_no_value_past_its_last_use(tmp_path):
    import weakref

    made, alive = [], []

    class Counting(Reference):
        def run(self, node):
            alive.append(sum(one() is not None for one in made))
            made.append(weakref.ref(result := -node.inputs[0]))
            return [result]

    body = " ".join(f"t{place + 1} = Neg (t{place})" for place in range(50))
    model = model_of(f'<ir_version: 10, opset_import: ["" : 20]> g (float[4] t0) => (float[4] t50) {{ {body} }}')
    Walk(tmp_path, Counting()).run(model.graph, {"t0": np.ones(4)})
    assert (len(alive), max(alive)) == (50, 1)


@pytest.mark.parametrize(
    ("opset", "node"),
    [
        (11, "y = Softmax (x)"),  # over all the axes from 1 on
        (11, "y = LogSoftmax <axis = 0> (x)"),
        (20, 'y = DFT (x, "", one)'),
        (11, "q, s, z = DynamicQuantizeLinear (x) y = DequantizeLinear (q, s, z)"),
        (20, "y = LayerNormalization <axis = 1> (x, x)"),
        (20, "n = Shape <end = 1> (x) m = Squeeze (n) y = BlackmanWindow (m)"),
    ],
)
def test_right_nodes_pass_where_the_reference_alone_would_mislead(checked, opset, node):
    text = f'<ir_version: 10, opset_import: ["" : {opset}]> g (float[5, 10, 1] x) => (y) {{ {node} }}'
    report = checked(model_of(text, one=np.int64(1)))
    assert (blamed(report), report.exit_code(strict=True)) == ([], 0)


def test_calls_without_an_oracle_are_counted_and_the_rest_go_on(checked):
    text = """<ir_version: 10, opset_import: ["" : 20, "com.microsoft" : 1]> g (float[4] x) => (float[4] y) {
        a = RandomNormalLike (x) b = com.microsoft.QuickGelu (a) s = SequenceConstruct (b, x) c = SequenceAt (s, first)
        y = Abs (c) }"""
    report = checked(model_of(text, first=np.int64(0)))
    statuses = {result.call: result.status for result in report.results}
    assert statuses == dict.fromkeys(("com.microsoft.QuickGelu", "SequenceConstruct", "SequenceAt"), "inconclusive") | {
        "Abs": "pass"
    }
    assert (report.models[0].apart, report.exit_code(), report.exit_code(strict=True)) == ({"random": 1}, 0, 1)


def test_external_weights_real_inputs_and_open_lengths(cli, tmp_path):
    (tmp_path / "folder").mkdir()
    onnx.save(network(), tmp_path / "folder/model.onnx", save_as_external_data=True, location="w", size_threshold=0)
    np.savez(tmp_path / "inputs.npz", ids=np.arange(15).reshape(3, 5) % 5)
    run = cli("model", "folder/model.onnx", "--inputs", "inputs.npz", "--json", "-")
    assert (run.code, len(run.results)) == (0, len(NODES))
    assert any("random inputs were used: image [3, 3, 8, 8];" in note for note in run.report["notes"])
    (tmp_path / "folder/w").unlink()
    assert cli("model", "folder/model.onnx", "--shape", "ids=1,2").is_misuse("weight filters cannot be read")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--shape", "idz.1=1,2"], "unknown input 'idz.1'"),
        (["--shape", "image=1,4,8,8"], "the model takes [N, 3, 8, 8]"),
        (["--inputs", "floats.npz"], "ids is float64, and the model takes int64"),
        (["--inputs", "model.onnx"], "as numpy.savez writes them"),
        (["--inputs", "far.npz"], "the model does not run: Gather in /text/embed"),
        (["--backend", "numpy"], "does not run ONNX models"),
    ],
)
def test_bad_input_is_named(cli, tmp_path, flags, words):
    onnx.save(network(), tmp_path / "model.onnx")
    np.savez(tmp_path / "floats.npz", ids=np.ones((2, 2)))
    np.savez(tmp_path / "far.npz", ids=np.full((2, 2), 99))
    assert cli("model", "model.onnx", *flags, COLUMNS="400").is_misuse(words)


def test_a_file_that_is_no_model_is_named(cli, write):
    write("text.onnx", "no model")
    assert cli("model", "text.onnx").is_misuse("text.onnx is not an ONNX model")


@pytest.mark.long
def test_memory_does_not_grow_with_depth(tmp_path):
    def peak(depth):
        body = " ".join(f"a{n} = MatMul (t{n}, w{n}) t{n + 1} = Softsign (a{n})" for n in range(depth))
        text = (
            f'<ir_version: 8, opset_import: ["" : 17]> g (float[16, 512] t0) => (float[16, 512] t{depth}) {{ {body} }}'
        )
        weights = {f"w{n}": np.random.default_rng(n).standard_normal((512, 512), np.float32) / 16 for n in range(depth)}
        onnx.save(model_of(text, **weights), path := tmp_path / f"{depth}.onnx", save_as_external_data=True)
        # A child starts from its parent's peak, so a small process stands between.
        measure = "import os, sys; print(*os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2][2:3])"
        done = subprocess.run([sys.executable, "-c", measure, OPCHECK, "model", path], capture_output=True, text=True)
        assert "PASS" in done.stdout
        return int(done.stdout.split()[-1])

    assert peak(200) < 1.25 * peak(50)


@pytest.mark.long
def test_minilm_passes_and_its_fused_gelu_is_narrowed(checked):
    from huggingface_hub import hf_hub_download

    model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    report = checked(model)
    assert (blamed(report), report.exit_code(strict=True), report.models[0].calls_by_oracle[None]) == ([], 0, 0)
    where = "/encoder/layer.0/intermediate/intermediate_act_fn/Div"
    assert blamed(checked(model, faulty_runtime("Erf", fused_with="Div"))) == [("Div+Erf", where)]


@pytest.mark.long
@pytest.mark.parametrize("kind", ["MatMul", "Softmax", "Erf", "Sqrt", "Pow", "ReduceMean", "Div", "Transpose"])
def test_a_fault_in_minilm_is_blamed_on_its_kind_of_node(checked, kind):
    from huggingface_hub import hf_hub_download

    model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    first = next(node.name for node in model.graph.node if node.op_type == kind)
    assert blamed(checked(model, faulty_runtime(kind), no_shrink=True)) == [(kind, first)]
