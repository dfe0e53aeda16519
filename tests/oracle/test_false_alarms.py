"""Right answers that follow from how memory is shared, or from terms that the reference's total hides."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import TIMEOUT, check_backend, result_of

from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.cases.files import case_from_json
from opcheck.engine.kernel import Kernel
from opcheck.spec.catalogue import Catalogue

SHARING = """
def shared(gradient, x):
    axes = tuple(axis for axis, stride in enumerate(x.strides) if not stride and x.shape[axis] > 1)
    return ({share} + 0 * gradient).astype(x.dtype) if axes else gradient

def sin_grad(x, out_grad):
    return shared(np.cos(x) * out_grad, x)

def softmax_grad(x, out_grad, axis):
    y = np.exp(x) / np.exp(x).sum(axis, keepdims=True)
    return shared(y * (out_grad - (y * out_grad).sum(axis, keepdims=True)), x)
"""


@pytest.mark.parametrize(("op", "attrs"), [("sin", {}), ("softmax", {"axis": 1}), ("softmax", {"axis": 0})])
@pytest.mark.parametrize("rows", [2, 300])
@pytest.mark.parametrize(
    ("share", "status"),
    [("gradient.mean(axes, keepdims=True)", "pass"), ("gradient.mean(axes, keepdims=True) + 0.01", "fail")],
)
def test_the_gradient_of_a_stride_0_input_is_judged_by_its_sum(write, op, attrs, rows, share, status):
    rng = np.random.default_rng(0)
    x, upstream = np.tile(np.float32([0.5, -1, 2]), (rows, 1)), rng.uniform(-2, 2, (rows, 3)).astype(np.float32)
    case = Case(op, "grad", {"x": x}, attrs, layouts={"x": "broadcast"}, upstream={"out": upstream})
    kernel = Kernel(BackendChoice(str(write("kernel.py", SHARING.format(share=share)))), 30)
    try:
        assert result_of(kernel, Catalogue().get(op), "grad", "float32", (case,)).status == status
    finally:
        kernel.close()


def test_torch_averages_the_gradient_of_an_expanded_signal(kernel_for):
    inputs = {"x": np.ones((2, 1), np.float32), "window": np.ones(1, np.float32)}
    upstream = {"out": np.complex64([2, 4]).reshape(2, 1, 1)}
    attrs = {"n_fft": 1, "hop_length": 1, "normalized": False, "onesided": True}
    case = Case("stft", "grad", inputs, attrs, layouts={"x": "broadcast"}, upstream=upstream)
    assert result_of(kernel_for("torch"), Catalogue().get("stft"), "grad", "float32", (case,)).status == "pass"


SPEC = """
- op: mine
  args: (Tensor x, Tensor w, Tensor zero, Tensor scale)
  output: Tensor(out)
  dtypes: [float32, bfloat16]
  inputs:
    x: {shape: [m, k], range: [-64, 64]}
    w: {shape: [k, n], range: [-64, 64]}
    zero: {shape: [n], range: [-64, 64]}
    scale: {shape: [n], range: [-64, 64]}
  shape: "[x[0], w[1]]"
  reference: definition.mine
  accuracy: {model: sum, length: "x[1]"}
  unjudged: any(0 < abs(x) < 1e-9) or any(0 < abs(w) < 1e-9) or any(0 < abs(zero) < 1e-9) or any(0 < abs(scale) < 1e-9)
"""
KERNEL = """
def mine(x, w, zero, scale):
    dtype = x.dtype
    x, w, zero, scale = (one.astype(np.float32) for one in (x, w, zero, scale))
    return ({}).astype(dtype)
"""
DEQUANTISED = "x @ ((w - zero) * scale)"


@pytest.mark.parametrize(
    ("reference", "kernel", "dtype", "status"),
    [
        (DEQUANTISED, DEQUANTISED, "float32", "pass"),
        (DEQUANTISED, "(x @ w - x.sum(1, keepdims=True) * zero) * scale", "float32", "pass"),
        (DEQUANTISED, "x @ ((w - zero).astype(dtype) * scale.astype(dtype)).astype(np.float32)", "bfloat16", "pass"),
        (DEQUANTISED, "x @ ((w - zero) * scale).astype(np.float16).astype(np.float32)", "float32", "fail"),
        (DEQUANTISED, DEQUANTISED + " * 1.1", "bfloat16", "fail"),
        ("x @ (w - np.roll(w, 1, 0)) * scale", "(x @ w - x @ np.roll(w, 1, 0)) * scale", "float32", "pass"),
    ],
)
@pytest.mark.one_in(2)
def test_a_sum_whose_factors_are_differences(write, reference, kernel, dtype, status):
    write("specs/definition.py", f"def mine(x, w, zero, scale): return {reference}")
    specs = [write("specs/mine.yaml", SPEC).parent]
    result = check_backend(write("kernel.py", KERNEL.format(kernel)), "mine", dtype=dtype, specs=specs, shrink=False)
    assert result.status == status, [finding.message for finding in result.findings]


def _tensor(dtype, shape, *values):
    return {"dtype": dtype, "shape": shape, "values": list(values)}


NEARLY = -1.5000000000000007
RIGHT_ON_NUMPY = {
    "a quotient that rounds up to a whole number": {
        "op": "divide",
        "attrs": {"rounding_mode": "trunc"},
        "inputs": {"x": _tensor("float64", [1], 1), "y": _tensor("float64", [1], 0.1)},
    },
    "tied elements whose gradients overflow": {
        "op": "put_along_axis",
        "attrs": {"axis": 0, "reduce": "mul"},
        "inputs": {
            "arr": _tensor("float16", [1], 0.01),
            "indices": _tensor("int64", [3], 0),
            "values": _tensor("float16", [3], 2, 2, 60000),
        },
        "upstream": {"out": _tensor("float16", [1], 100)},
    },
    "a tie beside an element one ulp away": {
        "op": "median",
        "inputs": {"x": _tensor("float64", [3, 3], -1.5, -1.5000000000000009, NEARLY, 4, 5, 6, 7, NEARLY, NEARLY)},
        "upstream": {"out": _tensor("float64", [3], 1)},
    },
}


@pytest.mark.parametrize("name", RIGHT_ON_NUMPY)
def test_a_right_result_at_a_boundary_has_no_finding(kernel_for, name):
    spec, case = case_from_json(RIGHT_ON_NUMPY[name], Catalogue().get, Path())
    dtype = next(iter(case.inputs.values())).dtype.name
    assert result_of(kernel_for("numpy"), spec, case.check, dtype, (case,)).findings == []


@pytest.mark.parametrize("op", ["prod", "cumprod"])
def test_a_long_product_of_factors_near_one_of_either_sign(op):
    """Each step drops the product of two small deviations, so the errors have a bias."""
    assert check_backend("numpy", op).status == "pass"


# A long step in x or in y spans many jumps at each, and most lie on a jump or beside one.
AMONG_JUMPS = [(0, 1.6e-9), (-2.6e-19, 1.6e-9), (0.125, 2**-18), (1, 2**-18), (2**-4 + 2**-44, 2**-11)]
AMONG_JUMPS += [(-1024 - 2**-30, 2**-4), (2.5e-6, 1e-6)]
STAIRCASES = [("divide", {"rounding_mode": "floor"}), ("divide", {"rounding_mode": "trunc"})]
STAIRCASES += [("remainder", {}), ("fmod", {})]


def _gradient_case(op, attrs, pairs):
    x, y = np.array(pairs, np.float64).T.copy()
    return Case(op, "grad", {"x": x, "y": y}, attrs, upstream={"out": np.ones_like(x)})


@pytest.mark.parametrize(("op", "attrs"), STAIRCASES)
def test_the_slope_across_many_jumps_is_not_taken_for_the_derivative(kernel_for, op, attrs):
    case = _gradient_case(op, attrs, AMONG_JUMPS)
    assert result_of(kernel_for("numpy"), Catalogue().get(op), "grad", "float64", (case,)).findings == []


def test_between_close_jumps_a_gradient_is_still_judged(write):
    source = """
    import numpy as np

    def fmod(x, y):
        return np.fmod(x, y)

    def fmod_grad(x, y, out_grad):
        return np.where((x == 2.5e-6) & (y == 1e-6), 0, out_grad), None
    """
    with closing(Kernel(BackendChoice(str(write("kernels.py", source))), TIMEOUT)) as kernel:
        case = replace(_gradient_case("fmod", {}, AMONG_JUMPS), wrt=("x",))
        findings = result_of(kernel, Catalogue().get("fmod"), "grad", "float64", (case,)).findings
    assert any("is 0.0, expected 1.0" in finding.message for finding in findings)
