"""Activations, functions of one or two tensors, and logic: their references, and wrong and unusual right kernels."""

from contextlib import closing
from dataclasses import replace

import mpmath
import numpy as np
import pytest
import torch
from conftest import ROOT, TIMEOUT, check_backend, result_of
from torch.nn import functional

from opcheck.backends.choice import BackendChoice
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core.arrays import cast
from opcheck.engine.kernel import Kernel
from opcheck.judge.forward import ForwardCheck
from opcheck.oracle.base import DeclaredOracle
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.precise import MOST_ELEMENTS
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()
X = np.array([-7.25, -3.5, -2.5, -0.75, -0.3, 0.0, 0.2, 0.5, 0.9, 1.5, 2.5, 6.5, 25.0, np.nan])
Y = np.array([1.5, -3.5, 0.0, 2.0, -0.1, 0.25, 0.2, -4.0, 0.9001, 3.0, -0.5, 0.5, 24.0, 1.0])
BITS = np.array([0, 1, 5, -1, -6, 2**40 + 3])
NUMBERS = (X[:-1] + 1j * Y[:-1],)

NAMED_ALIKE = """
    abs exp expm1 log log1p log2 log10 sqrt rsqrt reciprocal square sin cos tan asin acos atan sinh cosh tanh asinh
    acosh atanh erf erfinv lgamma digamma logit floor ceil round trunc conj angle isnan isinf isfinite logical_not
    relu relu6 leaky_relu elu selu gelu silu mish sigmoid logsigmoid softplus softshrink softsign hardswish hardsigmoid
    hardtanh
"""
OF_TWO_ALIKE = """
    atan2 hypot logaddexp copysign nextafter not_equal less_equal greater_equal isclose logical_and logical_or
    logical_xor
"""
COMPLEX_ALIKE = """
    abs angle exp expm1 log log1p log2 log10 sqrt rsqrt square reciprocal sin cos tan asin acos atan sinh cosh tanh
    asinh acosh atanh sigmoid silu softsign
"""
IN_TORCH = [
    *((op, (X,), {}, getattr(torch, op, None) or getattr(functional, op)) for op in NAMED_ALIKE.split()),
    *((op, (X, Y), {}, getattr(torch, op)) for op in OF_TWO_ALIKE.split()),
    *((op, NUMBERS, {}, getattr(torch, op, None) or getattr(functional, op)) for op in COMPLEX_ALIKE.split()),
    ("sign", NUMBERS, {}, torch.sgn),
    *((f"bitwise_{op}", (BITS, BITS[::-1]), {}, getattr(torch, f"bitwise_{op}")) for op in ("and", "or", "xor")),
    ("bitwise_not", (BITS,), {}, torch.bitwise_not),
    ("conj", NUMBERS, {}, torch.conj_physical),
    ("sign", (X[:-1],), {}, torch.sign),
    ("swish", (X,), {}, functional.silu),
    ("gelu", (X,), {"approximate": True}, lambda x: functional.gelu(x, approximate="tanh")),
    ("softplus", (X,), {"beta": 2.0, "threshold": 4.0}, lambda x: functional.softplus(x, 2, 4)),
    ("elu", (X,), {"alpha": 0.5}, lambda x: functional.elu(x, 0.5)),
    ("logit", (X,), {"eps": 0.125}, lambda x: torch.logit(x, 0.125)),
    ("log_softmax", (X[:-2].reshape(3, 4),), {"axis": 0}, lambda x: torch.log_softmax(x, 0)),
    ("cast", (X[:-1],), {"dtype": "int32"}, lambda x: x.int()),
    ("cast", (X,), {"dtype": "bool"}, lambda x: x.bool()),
    ("clip", (X,), {"min": -1.0, "max": 2.0}, lambda x: x.clamp(-1, 2)),
    ("clip", (BITS,), {"min": 0}, lambda x: x.clamp(0)),
    ("heaviside", (X[:-1], Y[:-1]), {}, torch.heaviside),
    ("gammaincc", (abs(X[:-2]) + 0.1, abs(Y[:-2])), {}, torch.special.gammaincc),
    ("ldexp", (X, np.arange(-7, 7, dtype=np.int32)), {}, torch.ldexp),
    ("where", (X > Y, X, Y), {}, torch.where),
    ("equal", (X, Y), {}, torch.eq),
    ("less_than", (X, Y), {}, torch.lt),
    ("greater_than", (X, Y), {}, torch.gt),
    ("isclose", (X, Y), {"rtol": 0.04, "atol": 0.0}, lambda x, y: torch.isclose(x, y, 0.04, 0)),
]


def case_of(spec, arrays, attrs=None):
    return Case(spec.op, "forward", dict(zip(spec.inputs_by_name, arrays, strict=True)), attrs or {})


def reference_value(op, arrays, attrs=None):
    spec = CATALOGUE.get(op)
    return Evaluation(Reference(spec), Support(), case_of(spec, arrays, attrs)).outputs["out"]


@pytest.mark.parametrize(("op", "arrays", "attrs", "function"), IN_TORCH, ids=[row[0] for row in IN_TORCH])
def test_a_reference_agrees_with_torch(op, arrays, attrs, function):
    wanted = function(*(torch.from_numpy(array.copy()) for array in arrays)).numpy()
    np.testing.assert_allclose(reference_value(op, arrays, attrs).astype(wanted.dtype), wanted, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("target", [-np.inf, np.inf])
def test_nextafter_agrees_with_torch_on_every_16_bit_value(dtype, target):
    bits = np.arange(2**16, dtype=np.uint16).view(np.int16)
    tensor, direction = torch.from_numpy(bits).view(getattr(torch, dtype)), cast([target], dtype)
    wanted = torch.nextafter(tensor, torch.full_like(tensor, target)).double().numpy()
    got = cast(reference_value("nextafter", (bits.view(direction.dtype), direction)), dtype)
    np.testing.assert_array_equal(got.astype(np.float64), wanted)


@pytest.mark.parametrize("op", ["erf", "erfinv", "lgamma", "digamma", "gelu", "gammaincc"])
def test_a_precise_function_agrees_with_its_reference(op):
    spec = CATALOGUE.get(op)
    for x in (0.3, 0.9) if op == "gammaincc" else (-0.75, 0.3, 0.9):
        element = dict(zip(spec.inputs_by_name, (x, 1.25), strict=False))
        value = Reference(spec).precisely({name: mpmath.mpf(v) for name, v in element.items()}, spec.defaults)["out"]
        assert float(value) == pytest.approx(reference_value(op, map(np.array, element.values())), rel=1e-13)


@pytest.fixture
def coarse_erf(write):
    """erf, with a reference that is a million ulps off."""
    folder = write("specs/erf.yaml", (ROOT / "specs/unary/erf.yaml").read_text() + "  reference: coarse.erf").parent
    write("specs/coarse.py", "from scipy import special\ndef erf(x): return special.erf(x) * (1 + 2e-10)")
    return Catalogue([folder]).get("erf")


def faults_of_erf(spec, change):
    x = np.linspace(0.1, 2, 5 * MOST_ELEMENTS)
    right = np.array([float(mpmath.erf(value)) for value in x])
    check = ForwardCheck(DeclaredOracle(spec), Support(), case_of(spec, [x]), ())
    return check.judge_outputs({"out": right * (1 + change * (x == x[70]))}).faults


def test_the_precise_function_clears_a_right_kernel(coarse_erf):
    assert faults_of_erf(replace(coarse_erf, precise=None), 0)
    assert faults_of_erf(coarse_erf, 0) == []


def test_the_precise_function_does_not_clear_a_wrong_element(coarse_erf):
    assert [fault.element for fault in faults_of_erf(coarse_erf, -1e-9)] == [(70,)]


def test_the_precise_function_does_not_overrule_a_convention(coarse_erf):
    assert faults_of_erf(replace(coarse_erf, conventions={"coarse": coarse_erf.reference}), 0)


HEADER = "from scipy import special\n"
WRONG = {
    "naive log1p": "def log1p(x): return np.log(1 + x)",
    "naive expm1": "def expm1(x): return np.exp(x) - 1",
    "tanh for the exact gelu": "def gelu(x): return 0.5 * x * (1 + np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))",
    "softplus overflows": "def softplus(x): return np.log1p(np.exp(x))",
    "sigmoid overflows": "def sigmoid(x): return np.exp(x) / (1 + np.exp(x))",
    "relu drops NaN": "def relu(x): return np.fmax(x, 0)",
    "the log of a softmax": "def log_softmax(x, axis): return np.log(special.softmax(x, axis)) if x.size else x + 0",
    "hypot by squares": "def hypot(x, y): return np.sqrt(x * x + y * y)",
    "asinh by its formula": "def asinh(x): return np.log(x + np.sqrt(x * x + 1))",
    "halves go up": "def round(x): return np.floor(x + 0.5)",
    "no negative decimals": "def round(x, decimals): return np.round(x, max(decimals, 0))",
    "ldexp by a power": "def ldexp(x, y): return x * np.exp2(y.astype(x.dtype))",
    "where by products": "def where(condition, x, y): return condition * x + ~condition * y",
    "copysign by comparison": "def copysign(x, y): return np.where(y < 0, -abs(x), abs(x))",
    "a negated comparison": "def less_equal(x, y): return ~(x > y)",
    "isclose scales by x": "def isclose(x, y, rtol, atol): return np.isclose(y, x, rtol, atol)",
    "cast rounds": "def cast(x, dtype): return (np.rint(x) if 'int' in dtype else x).astype(dtype)",
}
WRONG_GRADIENTS = {
    "a slope for floor": "def floor_grad(out_grad): return out_grad + 0",
    "the square overflows": "def asinh_grad(x, out_grad): return out_grad / np.sqrt(x * x + 1)",
    "a term of silu's slope": "def silu_grad(x, out_grad): return out_grad * special.expit(x)",
    "no subgradient": "def relu_grad(x, out_grad): return out_grad * np.where(x == 0, -1, x > 0).astype(x.dtype)",
    "clip passes everything": "def clip_grad(x, out_grad, min, max): return out_grad + 0\n"
    "def clip(x, min, max): return np.clip(x, min, max)",
    "a cast's gradient is halved": "def cast_grad(x, out_grad): return (out_grad / 2).astype(x.dtype)\n"
    "def cast(x, dtype): return x.astype(dtype)",
}
FORWARD = {"floor": "np.floor(x)", "asinh": "np.arcsinh(x)", "silu": "x * special.expit(x)", "relu": "np.maximum(x, 0)"}


def op_of(source):
    return source.removeprefix("def ").partition("(")[0].removesuffix("_grad")


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_kernel_fails(check, name):
    result = check(HEADER * ("special" in WRONG[name]) + WRONG[name], op_of(WRONG[name]), shrink=False)
    assert result.status == "fail"
    assert {finding.kind for finding in result.findings} <= {"value", "special", "signed-zero"}


@pytest.mark.parametrize("name", WRONG_GRADIENTS)
def test_a_wrong_gradient_fails(check, name):
    source, op = WRONG_GRADIENTS[name], op_of(WRONG_GRADIENTS[name])
    forward = f"\ndef {op}(x): return {FORWARD[op]}" if op in FORWARD else ""
    result = check(HEADER * ("special" in source) + source + forward, op, "grad", shrink=op == "cast")
    assert result.status == "fail"
    assert all(finding.message.startswith("x_grad") for finding in result.findings)


ROUNDS = {
    "in the dtype": "def round(x, decimals): return np.where(np.isinf(y := np.round(x, decimals)), x, y)",
    "exactly": "def round(x, decimals): return np.vectorize(lambda v: float(v).__round__(decimals), [x.dtype])(x)",
}


@pytest.mark.parametrize("name", ROUNDS)
def test_either_way_of_rounding_to_decimals_passes(check, name):
    assert {result.status for result in check(ROUNDS[name], "round", dtype=("float16", "float64"))} == {"pass"}


def test_a_file_gets_integers_for_clip_only_on_request(cli, write):
    through_floats = write(
        "floats.py", "def clip(x, min, max): return np.clip(x.astype('d'), min, max).astype(x.dtype)"
    )
    unasked = cli("run", "clip", "--backend", through_floats, "--cases", 3, "--jobs", 1, "--json", "-")
    assert {result["dtype"] for result in unasked.results} == {"float16", "bfloat16", "float32", "float64"}
    asked = cli("run", "clip", "--backend", through_floats, "--dtype", "int8,int64", "--no-shrink", "--json", "-")
    assert [result["status"] for result in asked.results] == ["pass", "fail"]


def test_an_infinite_default_is_an_integers_limit(check):
    source = "def clip(x, min, max): return np.clip(x, x.dtype.type(min), x.dtype.type(max))"
    assert check(source, "clip", dtype="int64").status == "pass"


TEXTBOOK = ROOT / "tests/catalogue/textbook_elementwise.py"
TEXTBOOK_OPS = """
    sigmoid silu softplus logsigmoid mish gelu elu leaky_relu hardswish hardsigmoid softshrink softsign log_softmax
    expm1 log2 rsqrt asin tan logit logaddexp
"""


@pytest.mark.parametrize(("op", "dtype"), [("silu", "float32"), ("softplus", "float64")])
def test_a_textbook_kernel_passes(op, dtype):
    assert check_backend(TEXTBOOK, op, "grad", dtype).status == "pass"


@pytest.mark.parametrize(("x", "status"), [(30, "pass"), (-9996.164, "warn")])
def test_a_slope_from_the_saved_logaddexp_loses_the_digits_of_a_large_one(write, x, status):
    """Near 10,000 the output is rounded to a thousandth, so a slope of 0.99767 comes out as 0.99805."""
    source = """
        def logaddexp(x, y): return np.logaddexp(x, y)
        def logaddexp_grad(x, y, out, out_grad): return out_grad * np.exp(x - out), out_grad * np.exp(y - out)
    """
    inputs = {"x": np.float32([x, x]), "y": np.float32([x - 6.058, x])}
    case = Case("logaddexp", "grad", inputs, {}, upstream={"out": np.ones(2, np.float32)})
    with closing(Kernel(BackendChoice(str(write("kernel.py", source))), TIMEOUT)) as kernel:
        assert result_of(kernel, Catalogue().get("logaddexp"), "grad", "float32", (case,)).status == status


def test_a_kernel_that_rounds_every_step_to_16_bits_must_say_so():
    """1 + erf in float16 leaves gelu(-3) 8% off."""
    finding = check_backend(TEXTBOOK, "gelu", "grad", "float16").findings[0]
    assert finding.grade == "fail"
    assert any('accumulator="float16"' in remark for remark in finding.remarks)
    assert check_backend(TEXTBOOK, "gelu", "grad", "float16", limits={"accumulator": "float16"}).status == "pass"


@pytest.mark.long
@pytest.mark.parametrize("kind", ["forward", "grad"])
@pytest.mark.parametrize("op", TEXTBOOK_OPS.split())
def test_every_textbook_kernel_passes(op, kind):
    results = check_backend(TEXTBOOK, op, kind, ("float32", "float64"))
    for half in ("float16", "bfloat16"):
        results.append(check_backend(TEXTBOOK, op, kind, half, limits={"accumulator": half}))
    assert {result.status for result in results} == {"pass"}
