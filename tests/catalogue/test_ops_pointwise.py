"""The elementwise ops that have no NumPy kernel: right kernels pass, and the mistakes that people make fail."""

import pytest
from conftest import result_of

from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Catalogue

# The op, its dtype, its parameters, a right body and a wrong one.
KERNELS = [
    ("negative", "int32", "x", "np.negative(x)", "~x"),
    ("signbit", "float32", "x", "np.copysign(1, x) < 0", "x < 0"),
    ("fmod", "int32", "x, y", "np.fmod(x, y)", "x % y"),
    ("erfc", "float32", "x", "special.erfc(x.astype(float)).astype(x.dtype)", "1 - special.erf(x)"),
    ("xlogy", "float32", "x, y", "special.xlogy(x, y)", "x * np.log(y)"),
    ("nan_to_num", "float32", "x, nan", "np.nan_to_num(x, nan=nan)", "np.where(x != x, nan, x)"),
    ("bitwise_left_shift", "int32", "x, y", "x << y", "x << (y & 31)"),
    ("bitwise_right_shift", "int32", "x, y", "x >> y", "(x.astype('uint32') >> y.astype('uint32')).astype('int32')"),
    ("bitcast", "float32", "x, dtype", "x.copy().view(dtype)", "x.astype(dtype)"),
    ("addcmul", "float32", "x, a, b, value", "x + a * b * value", "(x + a * b) * value"),
    (
        "celu",
        "float32",
        "x, alpha",
        "np.where(x < 0, alpha * np.expm1(x / alpha), x)",
        "np.where(x < 0, alpha * np.expm1(x), x)",
    ),
    ("prelu", "float32", "x, alpha", "np.where(x < 0, alpha * x, x)", "np.maximum(x, alpha * x)"),
    (
        "hardshrink",
        "float32",
        "x, threshold",
        "np.where(abs(x) <= threshold, 0, x)",
        "np.where(abs(x) < threshold, 0, x)",
    ),
    ("add_n", "float32", "x", "sum(x[1:], x[0] + 0)", "sum(x[1:4], x[0] + 0) + 0 * x[-1]"),
    ("maximum_n", "float32", "x", "reduce(np.maximum, x, x[0].copy())", "reduce(np.fmax, x, x[0].copy())"),
    ("add", "float32", "x, y, alpha", "x + alpha * y", "alpha * x + y"),
    (
        "divide",
        "float32",
        "x, y, rounding_mode",
        "{'none': x / y, 'floor': x // y, 'trunc': np.trunc(x / y)}[rounding_mode]",
        "x / y if rounding_mode == 'none' else x // y",
    ),
]


@pytest.mark.parametrize(("op", "dtype", "parameters", "right", "wrong"), KERNELS, ids=[row[0] for row in KERNELS])
def test_a_right_kernel_passes_and_a_wrong_one_fails(check, op, dtype, parameters, right, wrong):
    header = "from functools import reduce\n" + "from scipy import special\n" * ("special" in right)
    source = f"{header}def {op}({parameters}): return "
    results = [check(source + body, op, dtype=dtype, shrink=False, cases=80) for body in (right, wrong)]
    assert [result.status for result in results] == ["pass", "fail"], results[0].findings


@pytest.mark.parametrize(
    ("backend", "op", "check"),
    [
        ("torch", "bitcast", "forward"),
        ("onnxruntime", "clip_tensor", "forward"),
        ("array-api:array_api_strict", "clip_tensor", "forward"),
        ("paddle", "prelu", "forward"),
        ("paddle", "add_n", "grad"),
    ],
)
def test_computed_calls_agree_with_the_references(kernel_for, backend, op, check):
    result = result_of(kernel_for(backend), Catalogue().get(op), check, "float32")
    assert (result.status, result.findings) == ("pass", [])
    assert result.cases > 30


def test_values_by_dtype_must_cover_the_dtypes(write):
    spec = "- {op: mine, like: unary, args: '(Tensor x, Scalar a = 1)', reference: null, draw: {a: {float32: [2]}}}"
    with pytest.raises(UsageError, match="no value of a is listed for float16, bfloat16, float64"):
        Catalogue([write("specs/mine.yaml", spec).parent]).get("mine")
