"""Any ONNX runtime: the models that it is given, and the ways to plug one in."""

import json

import numpy as np
import onnx
import pytest
from conftest import ROOT, check_backend
from onnx.reference import ReferenceEvaluator

from opcheck.backends.frameworks.onnx_models import InvalidModelError
from opcheck.cases.case import MODES, Case
from opcheck.cases.generate import Generator
from opcheck.plugin import OnnxBackend
from opcheck.spec.catalogue import Catalogue

SPECS = Catalogue().specs
REFERENCE = """
import onnx, opcheck
from onnx.reference import ReferenceEvaluator

def evaluate(model, feed):
    return ReferenceEvaluator(model).run(None, feed)

"""
RUNTIME = REFERENCE + "run_onnx = evaluate\n"
ON_ONNXRUNTIME = """
import onnxruntime, opcheck

@opcheck.kernel({keys})
def run_onnx(model, feed):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options).run(None, feed)
"""
FEW = ("--dtype", "float32", "--cases", 12, "--jobs", 1, "--json", "-")


class Recorder(OnnxBackend):
    """Keeps the model, and runs nothing."""

    opset, modes = None, tuple(MODES)

    def load(self, model):
        self.model, self._is_opset_settled = onnx.load_model_from_string(model), True
        raise StopIteration

    def model_of(self, spec, case):
        self.support(spec)
        with pytest.raises(StopIteration):
            self.forward(spec, case, case.inputs)
        return self.model


def lengths(value):
    return [dim.dim_value if dim.HasField("dim_value") else None for dim in value.type.tensor_type.shape.dim]


def test_every_op_has_models_that_pass_the_full_checker():
    recorder, reached = Recorder("cpu"), set()
    for spec in (one for one in SPECS.values() if "float32" in one.dtypes):
        support = recorder.support(spec)
        for case in Generator(spec, support, "forward", "float32", 0, 500).cases(6) if support.forward else ():
            try:
                model = recorder.model_of(spec, case)
            except NotImplementedError:
                continue
            onnx.checker.check_model(model, full_check=True)
            assert None not in [length for value in model.graph.input for length in lengths(value)], spec.op
            reached.add(spec.op)
    assert len(reached) >= 115


ONES = np.ones((2, 3), np.float32)


@pytest.mark.parametrize(
    ("op", "modes", "inputs", "constants"),
    [
        ("sum", (), [[2, 3]], 1),
        ("sum", ("dynamic",), [[None, None]], 1),
        ("sum", ("fed",), [[2, 3], [1]], 0),
        ("layer_norm", (), [[2, 3]], 1),
        ("layer_norm", ("dynamic",), [[None, 3]], 1),
        ("add", (), [[2, 3], [3]], 0),
        ("add", ("constant",), [[2, 3]], 1),
    ],
)
def test_what_is_static_and_what_is_constant(op, modes, inputs, constants):
    more = {"layer_norm": {"weight": ONES[0]}, "add": {"y": ONES[0]}}.get(op, {})
    case = Case(op, "forward", {"x": ONES, **more}, {"axis": (0,)} if op == "sum" else {}, modes=modes)
    graph = Recorder("cpu").model_of(SPECS[op], case).graph
    assert (list(map(lengths, graph.input)), len(graph.initializer)) == (inputs, constants)


def test_what_the_standard_does_not_allow_never_reaches_the_runtime():
    case = Case("erf", "forward", {"x": np.ones(2, bool)}, modes=("dynamic",))
    with pytest.raises(InvalidModelError, match="unsupported type"):
        Recorder("cpu").model_of(SPECS["erf"], case)


@pytest.mark.parametrize("opset", [11, 13, 17, 23])
def test_a_model_means_the_same_in_the_runtimes_own_opset(opset):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    recorder = type("Fixed", (Recorder,), {"opset": opset})("cpu")
    for op, attrs, right in [
        ("sum", {"axis": (-1,)}, x.sum(-1)),
        ("max", {"axis": (0,), "keepdim": True}, x.max(0, keepdims=True)),
        ("unsqueeze", {"axis": (1,)}, x[:, None]),
        ("split", {"sections": (1, 2), "axis": 1}, x[:, :1]),
        ("softmax", {}, np.exp(x) / np.exp(x).sum(-1, keepdims=True)),
    ]:
        model = recorder.model_of(SPECS[op], Case(op, "forward", {"x": x}, attrs))
        assert [one.version for one in model.opset_import] == [opset]
        np.testing.assert_allclose(ReferenceEvaluator(model).run(None, {"in0": x})[0], right, 1e-6, strict=True)


def test_an_old_opset_declines_what_it_lacks_or_defines_otherwise():
    recorder = type("Old", (Recorder,), {"opset": 12})("cpu")
    for op, attrs, cause in [("gelu", {}, "opset 12 has no Gelu"), ("softmax", {"axis": 0}, "all the axes")]:
        with pytest.raises(NotImplementedError, match=cause):
            recorder.model_of(SPECS[op], Case(op, "forward", {"x": ONES}, attrs))


def test_the_opset_of_a_runtime_that_does_not_declare_one_is_found(check):
    source = REFERENCE + (
        "def run_onnx(model, feed):\n"
        "    assert onnx.load_model_from_string(model).opset_import[0].version <= 15\n"
        "    return evaluate(model, feed)"
    )
    assert (check(source, "max", cases=20).status, check(source, "mish").status) == ("pass", "unsupported")


def test_the_example_is_ten_lines_and_checks_openvino(cli):
    example = ROOT / "examples/onnx_runtime.py"
    assert len(example.read_text().splitlines()) <= 10
    run = cli("run", "abs", "exp", "--backend", example, *FEW)
    assert [(result["op"], result["status"]) for result in run.results] == [("abs", "pass"), ("exp", "fail")]
    assert [finding["condition"] for finding in run.findings] == ["x is NaN"]


def test_only_the_standards_conventions_apply(cli, write):
    run = cli("run", "clip", "mean", "remainder", "lgamma", "--backend", write("runtime.py", RUNTIME), *FEW)
    found = {r["op"]: (r["status"], r.get("conventions", [])) for r in run.results if r["check"] == "forward"}
    assert found == {
        **dict.fromkeys(("clip", "mean"), ("pass", [])),
        "remainder": ("pass", ["c-fmod"]),
        "lgamma": ("unsupported", []),
    }


def test_onnx_runtimes_conventions_are_not_inherited(check):
    assert check(ON_ONNXRUNTIME.format(keys=""), "mean", shrink=False).status == "fail"
    declared = check(ON_ONNXRUNTIME.format(keys='conventions="empty-mean-is-zero"'), "mean", shrink=False)
    assert (declared.status, declared.conventions) == ("pass", ["empty-mean-is-zero"])
    assert check(ON_ONNXRUNTIME.format(keys='dtypes="float64"'), "mean").notes == ["outside the kernel's dtypes"]


def test_an_invalid_call_counts_only_if_the_runtime_was_asked(check):
    accepting = "def run_onnx(model, feed): return [np.zeros(1, np.float32)]"
    assert check(accepting, "softmax", "reject").status == "unsupported"
    assert check(accepting, "add", "reject").status == "unsupported"
    assert check(accepting + "\nMODES = ['dynamic']", "add", "reject", shrink=False).status == "warn"


def faulty(when):
    return REFERENCE + (
        "MODES = ['dynamic', 'fed', 'constant', 'optimised']\n"
        "def run_onnx(model, feed, modes):\n"
        "    graph = onnx.load_model_from_string(model).graph\n"
        "    dims = [dim for one in graph.input for dim in one.type.tensor_type.shape.dim]\n"
        f"    return [out + 1 if {when} else out for out in evaluate(model, feed)]"
    )


@pytest.mark.parametrize(
    ("op", "mode", "when"),
    [
        ("maximum", "dynamic", "any(dim.dim_param for dim in dims)"),
        ("maximum", "constant", "graph.initializer"),
        ("tril", "fed", "not graph.initializer"),
        ("maximum", "optimised", "'optimised' in modes"),
    ],
)
def test_a_fault_that_needs_a_mode_is_found_and_says_so(check, op, mode, when):
    failures = [one for one in check(faulty(when), op, limits={"finite": True}).findings if one.grade == "fail"]
    assert failures
    assert all(one.case["modes"] == [mode] and MODES[mode] in one.condition for one in failures)


def test_a_saved_case_keeps_its_modes(cli, write):
    runtime = write("runtime.py", faulty("'optimised' in modes"))
    case = {"op": "abs", "inputs": {"x": {"dtype": "float32", "shape": [1], "values": [1]}}}

    def replay(modes, backend=runtime, *more):
        return cli("replay", write("case.json", json.dumps(case | {"modes": modes})), "--backend", backend, *more)

    assert [replay([]).code, replay(["optimised"]).code, replay(["optimised"], "numpy").code] == [0, 1, 0]
    assert "ORT_ENABLE_ALL" in replay(["optimised"], "onnxruntime", "--script").out
    assert "kernels.run_onnx(" in replay(["optimised"], runtime, "--script").out
    assert replay(["optimized"]).is_misuse("unknown mode 'optimized'", "optimised")


NARROW = REFERENCE + (
    "@opcheck.kernel({keys})\n"
    "def run_onnx(model, feed):\n"
    "    x, y = (feed.get(name, feed['in0']).astype('{narrow}') for name in ('in0', 'in1'))\n"
    "    return [(x * y{error}).astype(feed['in0'].dtype)]\n"
    "MODES = []"
)


@pytest.mark.parametrize(
    ("dtype", "narrow", "error"), [("float64", "float32", " * np.float32(1.00001)"), ("int64", "int32", " | 1")]
)
def test_narrowing_to_32_bits_is_a_convention_that_loosens_nothing_else(write, dtype, narrow, error):
    def status(keys, error=""):
        source = NARROW.format(keys=keys, narrow=narrow, error=error)
        return check_backend(write("narrow.py", source), "multiply", dtype=dtype, cases=60, shrink=False).status

    declared = 'conventions="narrow-to-32-bits"'
    assert [status(""), status(declared), status(declared, error)] == ["fail", "pass", "fail"]


@pytest.mark.parametrize("module", ["onnx.reference", "onnxruntime.backend"])
def test_a_module_with_onnxs_backend_interface(cli, module):
    run = cli("run", "softmax", "silu", "topk", "--backend", f"onnx:{module}", *FEW[:2], "--cases", 3, *FEW[4:])
    passed = [r["op"] for r in run.results if (r["check"], r["status"]) == ("forward", "pass")]
    assert (run.code, sorted(passed)) == (0, ["silu", "softmax", "topk"])
    assert run.results[0]["backend"]["name"] == f"onnx:{module}"


VENDOR = """
from onnx.backend.base import Backend, BackendRep
from onnx.reference import ReferenceEvaluator

class Vendor(Backend):
    @classmethod
    def supports_device(cls, device):
        return device == "NPU:1"

    @classmethod
    def is_compatible(cls, model, device="CPU"):
        return model.graph.node[0].op_type == "Abs"

    @classmethod
    def prepare(cls, model, device):
        prepared = BackendRep()
        prepared.run = lambda inputs: (abs(inputs[0]),)
        return prepared
"""


def test_a_vendors_class_has_its_say_on_devices_and_models(cli, write, tmp_path):
    write("vendor.py", VENDOR)
    flags, path = ("run", "abs", "sin", "--backend", "onnx:vendor", *FEW), {"PYTHONPATH": str(tmp_path)}
    assert [result["status"] for result in cli(*flags, "--device", "npu:1", **path).results] == ["pass", "unsupported"]
    assert cli(*flags, **path).is_misuse("--device cpu: vendor does not support it")


@pytest.mark.parametrize(
    ("result", "said"), [("None", "returned None"), ("feed['in0']", "a ndarray"), ("[]", "0 outputs")]
)
def test_a_result_that_is_no_list_of_outputs(check, result, said):
    findings = check(f"def run_onnx(model, feed): return {result}", "abs", cases=2, shrink=False).findings
    assert [(one.kind, said in one.message) for one in findings] == [("shape", True)]


@pytest.mark.parametrize(
    ("source", "flags", "words"),
    [
        (RUNTIME + "OPSET = 7", (), ["runtime.py: the opset must be a whole number from 11"]),
        (RUNTIME + "MODES = ['dinamic']", (), ["unknown mode 'dinamic'", "dynamic"]),
        (RUNTIME, ("--device", "npu"), ["give run_onnx a parameter `device`"]),
        ("def run_onnx(model): pass", (), ["runtime.py:2: run_onnx must take (model, feed)"]),
        ("", ("--backend", "onnx:json"), ["needs `prepare(model, device)`", "json has neither"]),
        ("", ("--backend", "onnx:absent"), ["has no module absent"]),
        ("", ("--backend", "openvino", "--device", "tpu"), ["this OpenVINO has only cpu"]),
    ],
)
def test_misuse(cli, write, source, flags, words):
    backend = ("--backend", write("runtime.py", source)) if source else ()
    assert cli("run", "abs", *backend, *flags).is_misuse(*words)


def test_a_kernel_file_may_have_a_helper_of_that_name(check):
    source = "def run_onnx(name, x): return getattr(np, name)(x)\ndef floor(x): return run_onnx('floor', x)"
    assert check(source, "floor", cases=5).status == "pass"
