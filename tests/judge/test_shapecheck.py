"""`shapecheck` on kernel files and on the frameworks' own inference."""

import json

import pytest
from conftest import check_backend, result_of

from opcheck.backends.numpy_kernels import NumpyBackend
from opcheck.cases.files import case_from_json
from opcheck.spec.catalogue import Catalogue

RULE = """
def minimum(x, y):
    return np.minimum(x, y)

def minimum_shape(x, y):
    rank = max(len(x), len(y))
    return tuple(join(a, b) for a, b in zip((1,) * (rank - len(x)) + x, (1,) * (rank - len(y)) + y))

def join(a, b):
    if -1 in (a, b):
        other = b if a == -1 else a
        return {unknown}
    if a != b and 1 not in (a, b):
        {clash}
    return {known}
"""
RIGHT = {"unknown": "-1 if other == 1 else other", "clash": "raise ValueError", "known": "b if a == 1 else a"}


def test_a_right_shape_function_passes(check):
    result = check(RULE.format(**RIGHT), "minimum", "shape")
    assert (result.status, result.dtype) == ("pass", None)
    assert result.cases > 150
    assert not [note for note in result.notes if "knows less" in note]


@pytest.mark.parametrize(
    ("mistake", "status", "kind", "condition"),
    [
        ({"known": "max(a, b)"}, "fail", "shape", "a tensor is empty"),
        ({"clash": "return max(a, b)"}, "warn", "accepts-invalid", None),
        ({"unknown": "max(other, 1) if other else 0"}, "fail", "shape", "a length is unknown or a symbol"),
        ({"unknown": "np.broadcast_shapes(a, b)[0]"}, "fail", "raises", "a length is unknown or a symbol"),
    ],
)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.one_in(3)
def test_each_mistake_of_a_shape_function_is_caught(check, mistake, status, kind, condition, seed):
    result = check(RULE.format(**RIGHT | mistake), "minimum", "shape", seed=seed)
    assert (result.status, [(f.kind, f.condition) for f in result.findings]) == (status, [(kind, condition)])


def test_unknown_where_the_spec_knows_is_a_note(check):
    result = check(RULE.format(**RIGHT | {"unknown": "-1"}), "minimum", "shape")
    assert result.status == "pass"
    assert any("knows less than the spec" in note for note in result.notes)


def test_a_missing_rule_is_unsupported(check):
    assert check("def minimum(x, y): return np.minimum(x, y)", "minimum", "shape").status == "unsupported"


def test_a_kernel_that_disagrees_with_its_right_rule_fails(check):
    result = check("def stanh(x): return x.ravel().copy()\ndef stanh_shape(x): return x", "stanh", "shape")
    assert "the kernel gives out the shape" in result.findings[0].message


def test_the_rule_of_an_in_place_form_is_its_own(check):
    result = check("def fill_shape(x): return x\ndef fill__shape(x): return x[:1]", "fill", "shape")
    assert all("in place" in finding.condition for finding in result.findings)
    assert result.status == "fail"


def test_several_outputs(check):
    source = "def topk_shape(x, k, axis):\n    s = list(x); s[axis] = k\n    return s, {}"
    assert check(source.format("s"), "topk", "shape").status == "pass"
    assert "gives indices the shape" in check(source.format("x"), "topk", "shape").findings[0].message


def test_a_finding_replays_and_so_does_a_typed_case(cli, write):
    write("k.py", RULE.format(**RIGHT | {"unknown": "1 if other == -1 else other"}))
    (finding,) = cli("shapecheck", "--all", "--backend", "k.py", "--json", "-").findings
    assert cli("replay", finding["file"], "--backend", "k.py").code == 1
    x, y = {"dtype": "float32", "shape": [5], "declared": ["N"]}, {"dtype": "float32", "shape": [1]}
    write("typed.json", json.dumps({"op": "minimum", "inputs": {"x": x, "y": y}}))
    assert "gives out the shape [1]" in cli("replay", "typed.json", "--backend", "k.py").out
    write("typed.json", json.dumps({"op": "minimum", "inputs": {"x": x | {"declared": [4]}, "y": y}}))
    assert cli("replay", "typed.json").is_misuse("no instance of [4]")


def test_numpy_has_every_rule_held_against_its_kernels(cli, write):
    results = cli("shapecheck", "--all", "--cases", 12, "--json", "-").results
    assert {result["status"] for result in results if result["op"] in NumpyBackend("cpu").functions} == {"pass"}
    spec = (
        "- op: stanh\n  args: (Tensor x, float scale_a = 1, float scale_b = 1)\n  output: Tensor(out)\n  shape: x[1:]"
    )
    folder = write("specs/stanh.yaml", spec).parent
    assert check_backend("numpy", "stanh", "shape", specs=[folder]).status == "fail"


def shape_result(kernel, op, specs=()):
    spec = Catalogue(specs).get(op)
    return result_of(kernel, spec, "shape", "float32" if "float32" in spec.dtypes else "complex64")


@pytest.mark.parametrize(
    ("op", "kind", "words", "condition"),
    [
        ("fft_c2r", "shape", "symbolic inference gives out the shape [3]", None),
        ("fft_r2c", "shape", "InferMeta gives out the shape [1]", "a length is unknown"),
        ("floor_divide", "value", "symbolic inference gives out the values", "< 0"),
    ],
)
def test_paddles_faults_are_found(kernel_for, op, kind, words, condition):
    (finding,) = shape_result(kernel_for("paddle"), op).findings
    assert (finding.kind, finding.grade) == (kind, "fail")
    assert words in finding.message
    assert condition in finding.condition if condition else finding.condition is None


@pytest.mark.parametrize(
    ("backend", "op"),
    [
        *(("paddle", op) for op in ("minimum", "fmin", "stanh", "fft_c2c", "fill", "fill_diagonal", "add")),
        ("torch", "fft_c2r"),
        ("jax", "fft_r2c"),
        ("onnxruntime", "fft_r2c"),
        ("onnxruntime", "minimum"),
    ],
)
@pytest.mark.one_in(3)
def test_right_inferences_pass(kernel_for, backend, op):
    result = shape_result(kernel_for(backend), op)
    assert (result.status, result.findings) == ("pass", [])
    assert result.cases > 60


@pytest.mark.parametrize("backend", ["torch", "jax", "onnxruntime", "paddle"])
def test_a_frameworks_symbolic_claim_is_really_read(kernel_for, write, backend):
    """Against a spec whose rule is wrong, the framework's expression must show."""
    spec = "- op: fft_r2c\n  args: (Tensor x, int64_t[] axes, str normalization, bool forward, bool onesided)\n"
    spec += "  output: Tensor(out)\n  dtypes: float32\n  draw: {axes: [0], normalization: [ortho]}\n"
    catalogue = Catalogue([write("s/a.yaml", spec + "  shape: '[x[0] + 1, 9]'\n  reference: fft.r2c").parent])
    attrs = {"axes": [1], "normalization": "ortho", "forward": True, "onesided": True}
    x = {"dtype": "float32", "shape": [3, 6], "declared": ["B", "N"]}
    spec, case = case_from_json({"op": "fft_r2c", "attrs": attrs, "inputs": {"x": x}}, catalogue.get, None)
    messages = " ".join(f.message for f in result_of(kernel_for(backend), spec, "shape", "float32", (case,)).findings)
    assert ("[B, -1]" if backend == "onnxruntime" else "[B, N // 2 + 1], which is [3, 4] for B = 3, N = 6") in messages


BARE = """
- op: cummax
  args: (Tensor x, int axis = -1, DataType dtype = DataType::INT64)
  output: Tensor(out), Tensor(indices)
  inputs: {x: [m, n]}
  unspecified: numel(x) == 0
- op: c2r
  registry_name: fft_c2r
  args: (Tensor x, int64_t[] axes, str normalization, bool forward, int64_t last_dim_size = 0L)
  output: Tensor
  dtypes: complex64
  inputs: {x: "[m + 1, n + 2]"}
  draw: {axes: [1], normalization: [backward]}
- op: share_data
  args: (Tensor x)
  output: Tensor(out)
  inputs: {x: [m, n]}
"""


def test_a_bare_signature_is_held_against_paddles_own_kernel(kernel_for, write):
    suite = [write("specs/bare.yaml", BARE).parent]
    assert shape_result(kernel_for("paddle"), "cummax", suite).status == "pass"
    (finding,) = shape_result(kernel_for("paddle"), "c2r", suite).findings
    assert "the kernel returns" in finding.message
    ruleless = shape_result(kernel_for("paddle"), "share_data", suite)
    assert ruleless.status == "unsupported"
    assert "only InferMeta could be checked" in " ".join(ruleless.notes)


def test_only_shapecheck_can_use_a_bare_signature(cli, write):
    write("specs/bare.yaml", BARE)
    assert cli("run", "cummax", "--specs", "specs").is_misuse("lacks `reference`")
