"""A spec excuses only what its op leaves open: a formula that fails elsewhere is reported, and a better one passes."""

import numpy as np
import pytest
from conftest import ROOT, TIMEOUT, result_of
from scipy import special

from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.engine.kernel import Kernel
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()
INF, NAN = np.inf, np.nan
f16, f32, c64 = np.float16, np.float32, np.complex64


def share(x):
    return 1 + special.erf(x * 0.5**0.5)


# The op, its inputs and attributes, a formula that fails there, and the right result.
FORMULAS = [
    ("gelu", [f32([3e38])], {}, lambda x: x * share(x) / 2, [3e38]),
    ("hardswish", [f32([1e38])], {}, lambda x: x * np.clip(x + 3, 0, 6) / 6, [1e38]),
    ("hardswish", [f32([-INF])], {}, lambda x: x * np.clip(x / 6 + 0.5, 0, 1), [0]),
    ("softsign", [f32([-INF])], {}, lambda x: x / (1 + abs(x)), [-1]),
    ("swiglu", [f32([-200]), f32([1e37])], {}, lambda x, y: x * y * special.expit(x), [0]),
    ("round", [f16([1000])], {"decimals": 2}, lambda x: np.rint(x * 100) / 100, [1000]),
    ("logit", [f16([1])], {"eps": 1e-6}, lambda x: special.logit(np.minimum(x, 1 - 1e-6)), [13.8155]),
    ("lerp", [f32([3e38]), f32([3e38]), f32([2])], {}, lambda x, y, w: (1 - w) * x + w * y, [3e38]),
    ("scale", [f32([3e38])], {"scale": 2, "bias": -3e38, "bias_after_scale": False}, lambda x: 2 * x - 6e38, [0]),
    ("exp", [c64([90])], {}, lambda x: np.exp(x.real) * np.cos(x.imag) + np.exp(x.real) * (1j * x.imag), [INF]),
    ("frobenius_norm", [f32([3e19, 4e19])], {}, lambda x: np.sqrt(x @ x), 5e19),
    ("p_norm", [f32([3e-30, 4e-30])], {}, lambda x: np.sqrt(x @ x), 5e-30),
    (
        "cross_entropy",
        [f32([[NAN, 1]]), np.array([-100])],
        {"reduction": "none"},
        lambda logits, label: (special.logsumexp(logits, 1) - logits[:, 0]) * (label != -100),
        [0],
    ),
    ("log1p", [c64([complex(-2, -0.0)])], {}, lambda x: np.log(1 + x), [-np.pi * 1j]),
    ("log1p", [c64([1e-10 + 1e-10j])], {}, lambda x: np.log(1 + x), [1e-10 + 1e-10j]),
    ("tanh", [c64([100 + 1j])], {}, lambda x: np.sinh(x) / np.cosh(x), [1]),
    ("sign", [c64([3 + 4j])], {}, lambda x: np.sign(x.real), [0.6 + 0.8j]),
    ("floor", [np.array([2**53 + 1])], {}, lambda x: np.floor(x / 1), [2**53 + 1]),
    ("round", [np.array([15, 25, -26])], {"decimals": -1}, lambda x: x, [20, 20, -30]),
    ("add", [np.array([True]), np.array([True])], {}, lambda x, y: x ^ y, [True]),
    ("pad", [f32([1, 2, 3])], {"paddings": (-1, 1)}, lambda x: x * [1, 1, 0], [2, 3, 0]),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "formula", "right"), FORMULAS, ids=[row[0] for row in FORMULAS])
def test_the_formula_fails_and_the_right_result_passes(op, arrays, attrs, formula, right):
    spec = CATALOGUE.get(op)
    case = Case(op, "forward", dict(zip(spec.inputs_by_name, arrays, strict=False)), attrs)

    def grades(out):
        check = ForwardCheck(DeclaredOracle(spec), Support(), case, ())
        return [fault.grade for fault in check.judge_outputs({"out": np.asarray(out).astype(arrays[0].dtype)}).faults]

    with np.errstate(all="ignore"):
        assert (grades(formula(*arrays)), grades(right)) == (["fail"], [])


CLIP = "def clip(x, min, max): return np.clip(x, min, max)\ndef clip_grad(x, out_grad, min, max): return out_grad * "
SHRINK = """def softshrink(x, threshold): return x - np.clip(x, -threshold, threshold)
def softshrink_grad(x, out_grad, threshold): return out_grad * """


@pytest.mark.parametrize(
    ("op", "source", "status"),
    [
        ("clip", CLIP + "((min <= x) & (x <= max))", "fail"),
        ("clip", CLIP + "((min < x) & (x <= max))", "pass"),
        ("softshrink", SHRINK + "(abs(x) > threshold)", "fail"),
        ("softshrink", SHRINK + "(abs(x) >= threshold)", "pass"),
    ],
)
def test_two_kinks_that_meet_leave_one_slope(check, op, source, status):
    assert check(source, op, "grad", shrink=False).status == status


PROD = """def prod(x): return x.prod()
def prod_grad(x, out, out_grad):
    others = np.array([np.delete(x, place).prod() for place in range(x.size)], x.dtype).reshape(x.shape)
    return out_grad * {}"""


@pytest.mark.parametrize(("slope", "status"), [("out / x", "fail"), ("others", "pass")])
def test_a_product_that_underflows_still_has_a_gradient(write, slope, status):
    spec, kernel = CATALOGUE.get("prod"), Kernel(BackendChoice(str(write("kernel.py", PROD.format(slope)))), TIMEOUT)
    case = Case("prod", "grad", {"x": f32([1e-25, 1e-25])}, {}, upstream={"out": np.ones((), f32)})
    try:
        assert result_of(kernel, spec, "grad", "float32", (case,)).status == status
    finally:
        kernel.close()


PAD = """def pad(x, paddings):
    widths = np.reshape(paddings, (-1, 2))
    return np.pad(x, {})"""


@pytest.mark.parametrize(("widths", "status"), [("widths", "pass"), ("np.maximum(widths, 0)", "fail")])
def test_a_pad_may_refuse_to_crop_but_not_ignore_it(check, widths, status):
    assert check(PAD.format(widths), "pad", shrink=False).status == status


def test_a_kernel_file_gets_no_dtype_that_its_op_was_released_without():
    released = Catalogue([ROOT / "tests/promises/format_1/released"]).specs
    for op, old in released.items():
        new = CATALOGUE.get(op)
        assert set(new.dtypes) - set(new.dtype_rules.on_request) == set(old.dtypes) - set(old.dtype_rules.on_request), (
            op
        )
