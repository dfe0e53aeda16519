"""The real Paddle-Lite, in its own interpreter."""

import functools
import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import TIMEOUT, paddle_lite_python
from known_faults import Known, pair, tensor

from opcheck.backends.choice import BackendChoice
from opcheck.backends.frameworks.paddle_program import Attribute, Variable, program
from opcheck.cases.files import case_from_json
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.judge.diagnosis.conditions import Condition
from opcheck.judge.diagnosis.conditions import Test as Predicate
from opcheck.spec.catalogue import Catalogue

SPECS = Catalogue().specs
OPS = [op for op, spec in SPECS.items() if "paddle_lite" in spec.calls.texts]
ELEMENTWISE = ("add", "subtract", "multiply", "divide", "minimum", "maximum", "pow", "remainder", "floor_divide")
NO_KERNEL = {"acos", "asin", "atan", "sign", "tan"}


@pytest.fixture(scope="module")
def lite():
    kernel = Kernel(BackendChoice("paddle-lite", python=paddle_lite_python()), TIMEOUT)

    @functools.cache
    def generated(op, dtype="float32", **settings):
        return checked(Unit(SPECS[op], "forward", dtype), Settings(**settings))

    def checked(unit, settings):
        result = run_unit(unit, kernel, settings)
        assert result.error is None, result.error
        return result

    def saved(op, inputs, **attrs):
        spec, case = case_from_json({"op": op, "inputs": inputs, "attrs": attrs}, SPECS.get, Path())
        dtype = inputs[spec.data_inputs[0]]["dtype"]
        return checked(Unit(spec, "forward", dtype, (case,)), Settings(shrink=False))

    generated.saved = saved
    yield generated
    kernel.close()


def fault(name, op, inputs, kind="value"):
    return Known(name, "paddle-lite", op, inputs, kinds=(kind,))


FAULTS = [
    fault("floordiv truncates", "floor_divide", pair("int32", [-3], [2])),
    fault("floordiv through float64", "floor_divide", pair("int64", [2**53 + 1], [1])),
    fault("pow through float64", "pow", pair("int64", [15], [15])),
    fault("mod of floats is an int32", "remainder", pair("float32", [5.5], [2]), "dtype"),
    fault("float64 read as float32", "add", pair("float64", [1], [1]), "dtype"),
    fault("1 broadcast with 0", "add", pair("float32", [1], []), "shape"),
    fault("min drops NaN", "minimum", pair("float32", ["nan"], [2]), "special"),
]


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in (1, 2))])
@pytest.mark.parametrize("known", FAULTS, ids=lambda known: known.name)
@pytest.mark.one_in(2)
def test_a_known_fault_is_found_from_generated_inputs(lite, known, seed):
    assert lite.saved(known.op, known.inputs).status == "fail"
    spec, witness = case_from_json(known.case, SPECS.get, Path())
    findings = lite(known.op, known.dtype, seed=seed).findings
    alike = [one for one in findings if one.kind in known.kinds and one.grade == "fail"]
    conditions = [Condition(tuple(map(Predicate.from_json, one.predicate))) for one in alike]
    assert any(one.holds(spec, witness).any() for one in conditions), [(f.message, f.condition) for f in findings]


@pytest.mark.parametrize("op", ELEMENTWISE)
def test_axis_reaches_the_kernel(lite, op):
    """Placed along the last axis instead, y would give other values."""
    dtype = "float32" if op == "divide" else "int32"
    inputs = {"x": tensor(dtype, [1, 5, 7, 2], [2, 2]), "y": tensor(dtype, [3, 6])}
    assert lite.saved(op, inputs, axis=0).status == "pass"


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        *((op, "float32") for op in ("tanh", "conv2d", "concat", "embedding", "argsort", "unfold", "cast")),
        ("gather", "int64"),
        ("logical_not", "bool"),  # which needs the binding's strides to be put right
    ],
)
def test_a_right_kernel_passes(lite, op, dtype):
    result = lite(op, dtype, cases=12)
    assert (result.status, result.findings) == ("pass", [])


def test_a_reduction_to_one_element_is_judged_under_its_convention(lite):
    result = lite.saved("sum", {"x": tensor("float32", [1, 2])})
    assert (result.status, result.conventions) == ("pass", ["no-0d-reductions"])
    assert lite.saved("max", {"x": tensor("float32", ["nan", 2])}).findings[0].kind == "special"


def test_lod_is_checked(lite):
    x = {"x": tensor("float32", [1, 2], lod=[[0, 1, 2]])}
    assert lite.saved("tanh", x).status == "pass"
    assert [finding.kind for finding in lite.saved("sin", x).findings] == ["lod"]


@pytest.mark.parametrize(("op", "dtype", "said"), [("acos", "float32", "No kernels"), ("add", "uint8", "'calib'")])
def test_an_abort_for_a_missing_kernel_is_unsupported(lite, op, dtype, said):
    result = lite(op, dtype)
    assert (result.status, result.findings) == ("unsupported", [])
    assert said in result.notes[0]


def test_another_abort_is_a_crash_whose_message_has_no_time(lite):
    (finding,) = lite.saved("tile", {"x": tensor("float32", [1], [])}, repeat_times=[2]).findings
    assert finding.kind == "crash"
    assert "SIGABRT (Aborted): Check failed" in finding.message
    assert not re.search(r"\d: ?\d+: ?\d", finding.message)


def test_the_command_names_the_runtime_and_refuses_a_device(cli):
    flags = ("run", "relu", "--backend", "paddle-lite", "--dtype", "float32", "--cases", 5)
    run = cli(*flags, "--python", paddle_lite_python(), "--json", "-")
    assert (run.code, run.results[0]["backend"]["version"]) == (0, "2.13-rc")
    assert cli(*flags, "--python", paddle_lite_python(), "--device", "npu").is_misuse("--device npu")
    assert cli(*flags).is_misuse("paddlelite", "Python 3.10", "--python")


def test_paddles_own_schema_reads_a_program():
    from paddle.base.proto import framework_pb2 as schema

    given = {
        "int": -3,
        "float": 0.5,
        "str": "é",
        "int[]": [-1, 300],
        "bool": True,
        "int64": -(2**40),
        "int64[]": [2**40],
    }
    attrs = {name: Attribute(name, value) for name, value in given.items()}
    inputs = {"X": [Variable("a", "int64", 2), Variable("b", "int64", 2)]}
    model = program("concat", inputs, {"Out": [Variable("c", "uint8", 1)]}, attrs, 1)
    (block,) = schema.ProgramDesc.FromString(model).blocks
    assert [op.type for op in block.ops] == ["feed", "feed", "concat", "fetch"]
    assert [(slot.parameter, slot.arguments) for slot in block.ops[2].inputs] == [("X", ["a", "b"])]
    read = [(schema.AttrType.Name(one.type), one.ListFields()[-1][1]) for one in block.ops[2].attrs]
    assert read == list(
        zip(("INT", "FLOAT", "STRING", "INTS", "BOOLEAN", "LONG", "LONGS"), given.values(), strict=True)
    )
    described = block.vars[-1].type.dense_tensor.tensor
    assert (described.data_type, described.dims) == (schema.VarType.UINT8, [-1])


@pytest.mark.long
@pytest.mark.parametrize("op", OPS)
def test_each_operator_is_called_in_a_form_that_it_takes(lite, op):
    """A wrong slot or attribute type would stop every call, so no number would be judged or the abort would say so."""
    takes_booleans = op.startswith("logical") or op in ("all", "any")
    result = lite(op, "bool" if takes_booleans else "int32" if op.startswith("bitwise") else "float32")
    assert (result.status == "unsupported") == (op in NO_KERNEL)
    assert [one.message for one in result.findings if re.search("attribute|GetAttr|HasAttr", one.message)] == []


@pytest.mark.parametrize(
    ("op", "inputs", "last_word"),
    [("minimum", pair("float32", ["nan"], [2]), "WRONG"), ("less_than", pair("float32", [1, 3], [2, 2]), "OK")],
)
def test_a_script_makes_the_call_without_opcheck(cli, write, op, inputs, last_word):
    write("case.json", json.dumps({"op": op, "inputs": inputs}))
    script = cli("replay", "case.json", "--backend", "paddle-lite", "--python", paddle_lite_python(), "--script").out
    done = subprocess.run([paddle_lite_python(), "-I", "-c", script], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].split()[0] == last_word, done.stderr
