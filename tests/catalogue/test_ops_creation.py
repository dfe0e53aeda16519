"""The ops that make tensors or select elements: their computed calls, and the faults that kernels of them have."""

import json
import subprocess
import sys
import textwrap
from functools import cache

import numpy as np
import pytest
import torch
from conftest import check_backend
from onnx import helper, numpy_helper
from torch.utils._python_dispatch import TorchDispatchMode

from opcheck.backends.frameworks.aten import seen_call
from opcheck.backends.frameworks.onnx_nodes import seen_node
from opcheck.backends.frameworks.reading import CallReader
from opcheck.cases.files import case_from_json
from opcheck.core.errors import UsageError
from opcheck.engine.options import Settings
from opcheck.engine.unit import Unit, run_unit
from opcheck.spec.catalogue import Catalogue
from opcheck.spec.symbolic.inference import infer

CATALOGUE = Catalogue()
STRICT = "array-api:array_api_strict"


@pytest.mark.parametrize(
    ("backend", "op", "dtype"),
    [
        *(("torch", op, "int64") for op in ("arange", "one_hot", "bincount")),
        ("torch", "arange", "float32"),
        *(("onnxruntime", op, "float32") for op in ("full", "one_hot", "hamming_window", "nms", "non_max_suppression")),
        ("onnxruntime", "arange", "int64"),
        *((STRICT, op, "float32") for op in ("unique", "nonzero", "masked_select")),
    ],
)
def test_a_computed_call_agrees_with_the_reference(kernel_for, backend, op, dtype):
    result = run_unit(Unit(CATALOGUE.get(op), "forward", dtype), kernel_for(backend), Settings(cases=30))
    assert (result.status, result.error) == ("pass", None), result.findings


def test_the_mel_filters_are_onnx_runtimes_wherever_it_gives_any(kernel_for):
    """It refuses an odd length with the upper edge at half the rate."""
    unit = Unit(CATALOGUE.get("mel_weight_matrix"), "forward", "float32")
    result = run_unit(unit, kernel_for("onnxruntime"), Settings(cases=40, shrink=False))
    assert result.cases == 40
    assert {finding.kind for finding in result.findings} <= {"raises"}


@pytest.fixture
def kernel_file(tmp_path):
    def write(source):
        (tmp_path / "kernels.py").write_text("import math\nimport numpy as np\n" + textwrap.dedent(source))
        return tmp_path / "kernels.py"

    return write


ARANGE = """
def arange(start, end, step, dtype):
    count = {count}
    return ({values}).astype(dtype)
"""
COUNT, VALUES = "max(math.ceil((end - start) / step), 0)", "start + np.arange(count) * step"
FAULTS = {
    "a running total": (
        *("arange", "float32", "value"),
        ARANGE.format(count=COUNT, values="np.cumsum(np.r_[start, [step] * count], dtype=dtype)[:count]"),
    ),
    "an index in 16 bits": (
        *("arange", "bfloat16", "value"),
        ARANGE.format(count=COUNT, values="start + np.arange(count).astype(dtype).astype(float) * step"),
    ),
    "a length that is rounded down": (
        *("arange", "float32", "shape"),
        ARANGE.format(count="max(int((end - start) / step), 0)", values=VALUES),
    ),
    "a length in float32": (
        *("arange", "float32", "shape"),
        ARANGE.format(count="max(math.ceil((np.float32(end) - start) / np.float32(step)), 0)", values=VALUES),
    ),
    "a range through doubles": ("arange", "int64", "value", ARANGE.format(count=COUNT, values=f"1.0 * {VALUES}")),
    "a value through a double": (
        *("full", "int64", "value"),
        "def full(shape, value, dtype): return np.full(shape, float(value)).astype(dtype)",
    ),
    "an end that is missed": (
        *("linspace", "float32", "value"),
        "def linspace(start, stop, num):\n"
        "    return np.float32(start) + np.arange(num, dtype='f') * np.float32((stop - start) / max(num - 1, 1))",
    ),
    "a window that is never periodic": (
        *("hann_window", "float32", "value"),
        "def hann_window(window_length, periodic): return np.hanning(window_length).astype('f')",
    ),
    "NaN taken for zero": (
        *("nonzero", "float32", "shape"),
        "def nonzero(condition): return np.argwhere(abs(condition) > 0)",
    ),
    "-0 told by its bits": (
        *("nonzero", "float32", "shape"),
        "def nonzero(condition): return np.argwhere(condition.view('i'))",
    ),
    "NaNs that are merged": ("unique", "float32", "shape", "def unique(x): return np.unique(x)"),
    "members compared as doubles": (
        *("isin", "int64", "value"),
        "def isin(x, test_x): return np.isin(x * 1.0, test_x * 1.0)",
    ),
    "a lost update": (
        *("weighted_bincount", "float32", "value"),
        "def weighted_bincount(x, weights):\n"
        "    out = np.zeros(x.max(initial=-1) + 1, 'f'); out[x] += weights; return out",
    ),
}


@pytest.mark.parametrize(("op", "dtype", "kind", "source"), FAULTS.values(), ids=FAULTS)
def test_a_real_fault_is_found(kernel_file, op, dtype, kind, source):
    result = check_backend(kernel_file(source), op, dtype=dtype, shrink=False)
    assert (result.status, result.findings[0].kind) == ("fail", kind)


def test_a_buffer_tells_a_kernel_its_dtype_and_without_either_it_makes_the_default(kernel_file):
    file = kernel_file("""
        def arange(start, end, step, out):
            out[:] = start + np.arange(out.size) * step

        def zeros(shape):
            return np.zeros(shape, np.float32)
    """)
    dtypes = ("float32", "bfloat16", "int64")
    assert [one.status for one in check_backend(file, "arange", dtype=dtypes)] == ["pass"] * 3
    assert [one.status for one in check_backend(file, "zeros", dtype=dtypes)] == ["pass", *["unsupported"] * 2]


SELECT = """
def masked_select(x, mask, out):
    x, mask = np.broadcast_arrays(x, mask)
    out[: mask.sum()] = x[mask]
    return {}
"""


@pytest.mark.parametrize(("returned", "status"), [("out[: mask.sum()]", "pass"), ("out", "fail"), ("None", "fail")])
def test_a_kernel_returns_the_part_of_its_buffer_that_it_has_filled(kernel_file, returned, status):
    assert check_backend(kernel_file(SELECT.format(returned)), "masked_select", cases=40).status == status


@pytest.mark.parametrize(("length", "status"), [("-1", "pass"), ("math.prod(map(abs, condition))", "fail")])
def test_an_inference_may_not_give_a_number_for_a_length_that_values_decide(kernel_file, length, status):
    file = kernel_file(f"def nonzero_shape(condition): return {length}, len(condition)")
    assert check_backend(file, "nonzero", "shape", cases=40).status == status
    assert infer(CATALOGUE.get("nonzero"), {"condition": ("N", 3)}, {}).shapes == {"out": (-1, 2)}


def test_an_upstream_gradient_has_the_length_that_the_values_decide(kernel_for, tmp_path):
    result = run_unit(Unit(CATALOGUE.get("masked_select"), "grad", "float32"), kernel_for("torch"), Settings())
    assert result.status == "pass"

    def tensor(dtype, *values):
        return {"dtype": dtype, "shape": [len(values)], "values": list(values)}

    data = {"op": "masked_select", "inputs": {"x": tensor("float32", 1, 2), "mask": tensor("bool", True, False)}}
    with pytest.raises(ValueError, match=r"must have the shape \[1\]"):
        case_from_json(data | {"upstream": {"out": tensor("float32", 1, 1)}}, CATALOGUE.get, tmp_path)


@pytest.mark.long
def test_a_typed_case_without_inputs_replays_and_gives_a_script(kernel_file, tmp_path):
    file = kernel_file("def ones(shape, dtype): return np.zeros(shape, dtype)")
    (tmp_path / "case.json").write_text(json.dumps({"op": "ones", "attrs": {"shape": [2], "dtype": "int32"}}))
    command = [sys.executable, "-m", "opcheck", "replay", "case.json", "--backend", str(file), "--script"]
    script = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, "WRONG" in done.stdout) == (1, True), done.stderr


def test_a_spec_needs_a_tensor_or_an_attribute_for_the_dtype_under_test(tmp_path):
    (tmp_path / "count.yaml").write_text("- {op: count, args: (int n), output: Tensor(out)}")
    with pytest.raises(UsageError, match="or a DataType attribute"):
        Catalogue([tmp_path]).get("count")


@cache
def reader(dialect):
    return CallReader(CATALOGUE.specs.values(), dialect)


HALVES = torch.ones(2, dtype=torch.float16)


@pytest.mark.parametrize(
    ("code", "op", "attrs"),
    [
        (lambda: torch.zeros(2, 3, device="cpu", layout=torch.strided), "zeros", {"shape": (2, 3)}),
        (lambda: torch.full([2], 7), "full", {"shape": (2,), "value": 7, "dtype": "int64"}),
        (lambda: torch.scalar_tensor(0.5), "full", {"shape": (), "value": 0.5}),
        (lambda: HALVES.new_ones(3), "ones", {"shape": (3,), "dtype": "float16"}),
        (lambda: HALVES.new_full([3], 2, dtype=torch.int8), "full", {"shape": (3,), "value": 2, "dtype": "int8"}),
        (lambda: torch.ones_like(HALVES, memory_format=torch.preserve_format), "ones_like", {}),
        (lambda: torch.arange(5), "arange", {"start": 0, "end": 5, "dtype": "int64"}),
        (lambda: torch.arange(1, 2, 0.25), "arange", {"start": 1, "end": 2, "step": 0.25}),
        (lambda: torch.unique(HALVES, return_counts=True), "unique", {}),
    ],
)
def test_torchs_calls_are_read_with_their_dtype_and_whatever_their_placement(code, op, attrs):
    readings = []

    class Reading(TorchDispatchMode):
        def __torch_dispatch__(self, overload, types, args=(), kwargs=None):
            readings.append(reader("aten").read(seen_call(overload, args, kwargs)))
            return overload(*args, **(kwargs or {}))

    with Reading():
        code()
    assert [(one.spec.op, one.attrs) for one in readings] == [(op, attrs)]


@pytest.mark.parametrize(
    ("name", "inputs", "given", "op", "attrs"),
    [
        ("ConstantOfShape", [[2, 3]], {}, "full", {"shape": (2, 3), "value": 0}),
        (
            *("ConstantOfShape", [[2]], {"value": numpy_helper.from_array(np.array([7], np.int32))}),
            *("full", {"shape": (2,), "value": 7, "dtype": "int32"}),
        ),
        ("Range", [1, 9, 2], {}, "arange", {"start": 1, "end": 9, "step": 2, "dtype": "int64"}),
        ("HannWindow", [8], {"periodic": 0}, "hann_window", {"window_length": 8, "periodic": False}),
        ("EyeLike", [[[1, 2]]], {"dtype": 11}, "eye_like", {"dtype": "float64"}),
        ("NonZero", [[1, 0]], {}, "nonzero", {"transposed": True}),
    ],
)
def test_onnx_nodes_are_read(name, inputs, given, op, attrs):
    reading = reader("onnx").read(seen_node(helper.make_node(name, [], [], **given), [*map(np.array, inputs)], 21))
    assert (reading.spec.op, reading.attrs) == (op, attrs)
