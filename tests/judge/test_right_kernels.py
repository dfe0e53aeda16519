"""Unusual kernels that are right, and must pass."""

import json

import pytest
from conftest import ROOT, check_backend
from test_wrong_gradients import HELPERS

SEQUENTIAL = "np.cumsum(x.ravel()[::{step}], dtype=np.result_type(x, 'f'))[-1].astype(x.dtype) if x.size else x.sum()"

FORWARD = {
    "the other zero": ("minimum", "float32", "def minimum(x, y): return np.where((x == 0) & (y == 0), -x, np.minimum(x, y))"),
    "the other NaN": ("add", "float64", "def add(x, y): return np.where(np.isnan(x + y), -np.nan, x + y)"),
    "the dividend's zero": ("remainder", "float32", "def remainder(x, y): return np.where(x % y == 0, np.copysign(0, x), x % y).astype(x.dtype)"),
    "summed in order": ("sum", "float32", "def sum(x): return " + SEQUENTIAL.format(step=1)),
    "summed backwards": ("sum", "float64", "def sum(x): return " + SEQUENTIAL.format(step=-1)),
    "summed in order, in 16 bits": ("sum", "float16", "def sum(x): return " + SEQUENTIAL.format(step=1)),
    "summed in a random order": ("sum", "float32", "def sum(x): return np.random.permutation(x.ravel()).sum()"),
    "products summed in order": ("matmul", "float32", "def matmul(x, y):\n    if min(x.ndim, y.ndim) < 2 or not x.shape[-1]: return x @ y\n    return np.cumsum(x[..., None] * y[..., None, :, :], -2)[..., -1, :].copy()"),
    "saturating integers": ("add", "int8", "def add(x, y): return np.clip(x.astype(int) + y, -128, 127).astype(x.dtype)"),
    "an error for a zero divisor": ("floor_divide", "int32", "def floor_divide(x, y):\n    if not y.all(): raise ZeroDivisionError\n    return x // y"),
    "an error for a negative power": ("pow", "int64", "pow = np.power"),
    "the other formula": ("lerp", "float32", "import opcheck\n@opcheck.kernel(range=(-1e18, 1e18))  # beyond it weight * y overflows, though the result need not\ndef lerp(x, y, weight): return (1 - weight) * x + weight * y"),
    "stepwise in 16 bits": ("lerp", "float16", "def lerp(x, y, weight): return x + weight * (y - x)"),
    "the bias scaled first": ("scale", "float16", "def scale(x, scale, bias, bias_after_scale):\n    scale, bias = x.dtype.type(scale), x.dtype.type(bias)\n    return x * scale + (bias if bias_after_scale else bias * scale)"),
    "a reciprocal of the sum": ("softmax", "float32", "def softmax(x, axis):\n    e = np.exp2((x - x.max(axis, keepdims=True)) * np.float32(1.4426950408889634))\n    return e * (1 / np.cumsum(e, axis).take([-1], axis))"),
    "the last of tied indices": ("topk", "float32", "def topk(x, k, axis):\n    i = np.flip(np.argsort(x, axis, kind='stable'), axis).take(range(k), axis)\n    return np.take_along_axis(x, i, axis), i"),
    "a transform by its matrix": ("fft_c2c", "complex64", "def fft_c2c(x, axes, normalization, forward):\n    if x.size > 300: raise NotImplementedError\n    for axis in axes:\n        matrix = (np.fft.fft if forward else np.fft.ifft)(np.eye(x.shape[axis]), norm=normalization).astype(x.dtype)\n        x = np.moveaxis(np.moveaxis(x, axis, -1) @ matrix, -1, axis)\n    return x.copy()"),
    "a strided result": ("maximum", "int16", "def maximum(x, y): return np.stack([np.maximum(x, y)] * 2, -1)[..., 0]"),
    "a legacy name": ("minimum", "uint8", "elementwise_min = np.minimum"),
}  # fmt: skip

SHARED = "s = np.where(x == y, {share}, x < y); return fit(out_grad * s, x), fit(out_grad * (1 - s), y)"
BACKWARD = {
    "a tie goes to x": ("minimum", "float32", "(x, y, out_grad): " + SHARED.format(share=1)),
    "a tie goes to y": ("fmin", "float16", "(x, y, out_grad): " + SHARED.format(share=0)),
    "a tie is split unevenly": ("minimum", "float64", "(x, y, out_grad): " + SHARED.format(share=0.3)),
    "a tie is split at random": ("minimum", "float32", "(x, y, out_grad): " + SHARED.format(share="np.random.rand()")),
    "from the saturated output": ("stanh", "float32", "(x, out_grad, scale_a, scale_b): return out_grad * scale_a * scale_b * (1 - np.tanh(scale_a * x) ** 2)"),
    "from the rounded output": ("softmax", "float16", "(out, out_grad): return right_softmax_grad(out.astype('f'), out_grad).astype(out.dtype)"),
    "a difference that cancels": ("lerp", "float32", "(x, y, weight, out_grad): g = out_grad; return fit(g - g * weight, x), fit(g * weight, y), fit(g * y - g * x, weight)"),
    "the rounded quotient at a jump": ("remainder", "float64", "(x, y, out_grad): return fit(out_grad, x), fit(-out_grad * np.floor(x / y), y)"),
    "the upstream itself": ("minus", "float32", "(out_grad): return out_grad, -out_grad"),
    "None for zero": ("fill", "float32", "(): return None"),
}  # fmt: skip


@pytest.mark.parametrize("name", FORWARD)
def test_forward_kernel_passes(check, name):
    op, dtype, source = FORWARD[name]
    result = check(source, op, dtype=dtype)
    assert (result.status, result.findings) == ("pass", [])
    assert result.cases > 50


@pytest.mark.parametrize("name", BACKWARD)
def test_backward_kernel_passes(check, name):
    op, dtype, kernel = BACKWARD[name]
    result = check(f"{HELPERS}\nnp.random.seed(0)\ndef {op}_grad{kernel}", op, "grad", dtype)
    assert (result.status, result.findings) == ("pass", [])
    assert result.cases > 50


def test_repeats_that_differ_within_the_budget_are_noted(check):
    result = check(FORWARD["summed in a random order"][2], "sum")
    assert "repeated calls differ, each within the budget" in result.notes


@pytest.mark.parametrize("command", ["run", "gradcheck"])
@pytest.mark.parametrize(
    "flags",
    [
        ("--all", "--backend", ROOT / "examples/kernels.py"),
        ("norm", "--specs", ROOT / "examples/custom_op", "--backend", ROOT / "examples/custom_op/kernels.py"),
        ("hard", "--specs", ROOT / "tests/suites/hard", "--backend", ROOT / "tests/suites/hard/kernels.py"),
    ],
    ids=["kernels", "custom op", "hard ops"],
)
@pytest.mark.one_in(3)
def test_examples_pass(cli, command, flags):
    run = cli(command, *flags, "--strict", "--json", "-")
    assert run.code == 0, run.err
    assert {result["status"] for result in run.results} == {"pass"}


def test_faulty_examples_fail(cli):
    run = cli(
        "run",
        "--all",
        "--backend",
        ROOT / "examples/faulty_kernels.py",
        "--dtype",
        "float32,int64",
        "--json",
        "-",
    )
    assert {result["op"] for result in run.results if result["status"] == "fail"} == {
        "minimum",
        "fmin",
        "softmax",
    }


def test_the_example_gradient_is_really_judged(write):
    source = (ROOT / "examples/custom_op/kernels.py").read_text().replace("upstream * normed", "upstream * _wide(x)")
    result = check_backend(write("k.py", source), "my_rms_norm", "grad", specs=[ROOT / "examples/custom_op"])
    assert [finding.subjects for finding in result.findings] == [["weight_grad"]]


# Right answers that a numerical oracle is prone to reject.
HARD_FOR_THE_ORACLE = {
    "a reference that swallows a small step": ("lerp", "grad", "bfloat16", {"x": [7e7], "y": [2], "weight": [1]}, {}),
    "three values within a step": ("topk", "grad", "float64", {"x": [1 + 2**-51, 1 + 2**-50, 1]}, {"k": 2}),
    "a pole under the noise": ("pow", "grad", "complex64", {"x": [-5e-9], "y": [2e-16]}, {}),
    "a power of a negative base": ("pow", "grad", "float32", {"x": [-0.5], "y": [2.0**44]}, {}),
    "the inner difference's bias": ("divide", "grad2", "float64", {"x": [-0.1], "y": [-0.08]}, {}),
    "a finite part that cancels": ("sum", "forward", "complex64", {"x": ["(inf+4.877j)", "1e-3j", "-4.8j"]}, {}),
    "a reciprocal of a huge power": ("pow", "forward", "complex64", {"x": ["-24j"], "y": [-32]}, {}),
}


@pytest.mark.parametrize("name", HARD_FOR_THE_ORACLE)
def test_numpy_passes_a_case_that_is_hard_to_judge(cli, write, name):
    op, check, dtype, values, attrs = HARD_FOR_THE_ORACLE[name]
    inputs = {key: {"dtype": dtype, "shape": [len(each)], "values": each} for key, each in values.items()}
    path = write("case.json", json.dumps({"op": op, "check": check, "attrs": attrs, "inputs": inputs}))
    run = cli("replay", path, "--json", "-")
    assert (run.code, run.findings) == (0, [])
