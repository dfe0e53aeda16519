"""`array-api:MODULE`, on array-api-strict and MLX."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import check_backend
from known_faults import pair, tensor

from opcheck.cases.files import case_from_json
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

STRICT, MLX = "array-api:array_api_strict", "array-api:mlx.core"
SPECS = Catalogue().specs
MLX_FAULTS = {"argmax", "argmin", "clip", "exp", "solve", "vecdot", "count_nonzero", "masked_select"}
MLX_FAULTS |= {"arange", "det", "slogdet", "transpose"}


def checked(kernel, op, dtype="float32", saved=(), **settings):
    result = run_unit(Unit(SPECS[op], "forward", dtype, saved), kernel, Settings(**settings))
    assert result.error is None, result.error
    return result


@pytest.mark.parametrize("cases", [12, pytest.param(None, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    ("backend", "faulty"),
    [
        (STRICT, {"frobenius_norm", "p_norm", "matrix_norm", "matrix_rank"}),
        (MLX, MLX_FAULTS),
    ],
)
def test_in_float32_only_the_listed_faults_fail(kernel_for, backend, faulty, cases):
    ops = [op for op, spec in SPECS.items() if "array_api" in spec.calls.texts and "float32" in spec.dtypes]
    statuses = {op: checked(kernel_for(backend), op, cases=cases).status for op in ops}
    failed = {op for op, status in statuses.items() if status == "fail"}
    assert failed <= faulty if cases else failed == faulty
    assert sum(status == "pass" for status in statuses.values()) >= 80


@pytest.mark.parametrize(
    ("backend", "op", "dtype", "status"),
    [
        (STRICT, "sum", "uint8", "pass"),  # widened to uint64
        (STRICT, "add", "int8", "pass"),  # with the promotion table and Python numbers
        (STRICT, "fft_c2r", "complex64", "pass"),
        (STRICT, "logical_and", "float32", "unsupported"),
        (STRICT, "add", "float16", "unsupported"),
        (MLX, "add", "bfloat16", "pass"),
        (MLX, "add", "bool", "pass"),
        (MLX, "sqrt", "float64", "pass"),  # which MLX narrows unless it is told the dtype
        (MLX, "argsort", "float32", "pass"),  # it has neither `descending` nor `stable`
        (MLX, "floor_divide", "bfloat16", "pass"),
        (MLX, "floor_divide", "float64", "pass"),
        (MLX, "matmul", "int32", "unsupported"),
        (MLX, "hypot", "float32", "unsupported"),
        (MLX, "cumsum", "uint8", "fail"),
    ],
)
def test_dtypes(kernel_for, backend, op, dtype, status):
    result = checked(kernel_for(backend), op, dtype)
    assert result.status == status, [finding.message for finding in result.findings] or result.notes


def test_a_complex_cast_may_be_refused_only_where_the_standard_says_so(kernel_for):
    result = checked(kernel_for(STRICT), "cast", "complex64")
    assert result.declined
    assert [finding.case["attrs"] for finding in result.findings] == [{"dtype": "bool"}]


def test_a_namespace_holds_its_own_conventions(kernel_for):
    """1 // 0.1 is 10 in MLX and 9 in NumPy."""
    _, case = case_from_json({"op": "floor_divide", "inputs": pair("float32", [1], [0.1])}, SPECS.get, Path())
    results = [checked(kernel_for(backend), "floor_divide", saved=(case,)) for backend in (MLX, STRICT)]
    assert [(one.status, one.conventions) for one in results] == [("pass", ["floor-of-quotient"]), ("pass", [])]


def test_a_third_namespace_is_held_to_the_standard(cli, write, tmp_path):
    source = """
        from array_api_strict import *
        from array_api_strict import __array_namespace_info__, where

        def minimum(x, y):
            return where(x < y, x, y)

        def sqrt(x):
            raise TypeError("only float64")
    """
    write("mine.py", source)
    flags = ("--backend", "array-api:mine", "--dtype", "float32", "--json", "-")
    run = cli("run", "minimum", "maximum", "sqrt", *flags, PYTHONPATH=str(tmp_path))
    kinds = {one["op"]: [f["kind"] for f in one["findings"]] for one in run.results if one["check"] == "forward"}
    assert kinds == {"minimum": ["special"], "maximum": [], "sqrt": ["raises"]}


def test_a_listed_device_is_used(cli):
    """array-api-strict's fourth device has no float64."""
    flags = ("--backend", STRICT, "--device", "device:3", "--dtype", "float32,float64", "--cases", 5, "--json", "-")
    results = cli("run", "exp", *flags).results
    assert {one["dtype"]: one["status"] for one in results} == {"float32": "pass", "float64": "unsupported"}


def test_the_standard_has_no_gradients():
    assert check_backend(STRICT, "exp", "grad").status == "unsupported"


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["array-api:json"], ["array-api:json", "__array_namespace_info__"]),
        (["array-api:absent.core"], ["no module absent"]),
        (["array-api:"], ["array-api:MODULE"]),
        ([STRICT, "--device", "cuda"], ["--device cuda", "device:1"]),
        ([MLX, "--device", "npu"], ["--device npu", "only cpu"]),
    ],
)
def test_misuse(cli, flags, words):
    assert cli("run", "exp", "--backend", *flags).is_misuse(*words)


@pytest.mark.parametrize(
    ("backend", "op", "x", "code"),
    [
        (STRICT, "log1p", tensor("complex64", ["(1e-08+0j)"]), 1),
        (STRICT, "sum", tensor("uint8", [200, 200]), 0),
        (MLX, "exp", tensor("bfloat16", [88.5]), 1),
        (MLX, "exp", tensor("float32", [1, 2, 3], layout="stepped"), 0),
    ],
)
def test_a_script_makes_the_call_without_opcheck(cli, write, backend, op, x, code):
    write("case.json", json.dumps({"op": op, "inputs": {"x": x}}))
    script = cli("replay", "case.json", "--backend", backend, "--script").out
    assert "import opcheck" not in script
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "WRONG" if code else "OK") == (code, done.stdout.splitlines()[-1].split()[0]), done.stderr
