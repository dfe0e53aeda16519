"""Deliberately wrong forward kernels: at least one for each stratum and each kind of finding."""

import math
import re
from types import SimpleNamespace

import pytest

MINIMUM = "def minimum(x, y):\n    out = np.asarray(np.minimum(x, y))\n"


def minimum_but(*lines):
    return MINIMUM + "".join(f"    {line}\n" for line in lines) + "    return out\n"


def past(size, *exponents):
    """A threshold, which is found only to within a few binades."""
    return re.compile(re.escape(f"{size} > 2**") + rf"({'|'.join(map(str, exponents))})\b")


# name: (op, dtype, source, the finding's kind, its condition). The condition is given as some of its words or a pattern,
# as None where plain inputs with default attributes fail, or as a list where the mistake shows in several ways.
WRONG = {
    "wrong everywhere": ("minimum", "float32", "minimum = np.maximum", "value", None),
    "special: NaN dropped": ("minimum", "float32", "minimum = np.fmin", "special", "x or y is NaN"),
    "special: NaN dropped in x": (
        "minimum", "float32", "def minimum(x, y): return np.where(x < y, x, y)", "special", "x is NaN",
    ),
    "special: infinity clamped": (
        "add", "float32", "def add(x, y): return np.clip(x + y, -np.finfo(x.dtype).max, np.finfo(x.dtype).max)",
        "special", "x or y is infinite",
    ),
    "special: subnormals flushed": (
        "minimum", "float32", minimum_but("out[abs(out) < np.finfo(x.dtype).tiny] = 0"), "value", "< 2**-126",
    ),
    "special: one complex part": ("add", "complex64", "def add(x, y): return x + (1 + 0j) * y", "special", "y is infinite"),
    "special: last in a reduction": (
        "sum", "float32",
        "def sum(x):\n    x = x.flatten()\n    x[-1:][np.isnan(x[-1:])] = 0\n    return x.sum()",
        "special", "an element of x is NaN",
    ),
    "special: zeros skipped": (
        "matmul", "float32",
        "def matmul(x, y):\n    return x @ (np.nan_to_num(y, posinf=0, neginf=0) if not x.any() else y)", "special",
        ["x is 0 and an element of y is infinite", "x is 0 and an element of y is NaN"],
    ),
    "special: NaN cleaned before a transform": (
        "fft_c2c", "complex64",
        "def fft_c2c(x, axes, normalization, forward):\n    x = np.where(np.isnan(x), 0, x)\n"
        "    return (np.fft.fftn if forward else np.fft.ifftn)(x, axes=axes, norm=normalization)",
        "special", "an element of x is NaN",
    ),
    "signed zero": (
        "gather", "float32", "def gather(x, index, axis): return np.take(x, index, axis) + x.dtype.type(0)",
        "signed-zero", "-0.0",
    ),
    "vector: tail dropped": (
        "minimum", "float32", minimum_but("out.flat[out.size // 8 * 8 :] = 0"), "value", "no multiple of 8",
    ),
    "vector: NaN dropped in the body": (
        "minimum", "float32",
        minimum_but("body = out.size // 16 * 16", "out.flat[:body] = np.asarray(np.fmin(x, y)).flat[:body]"),
        "special", "16 or more elements",
    ),
    "vector: NaN dropped in a long tensor's tail": (
        "minimum", "float32",
        minimum_but("if out.size > 32 and out.size % 32: out.flat[-1] = np.fmin(x, y).flat[-1]"),
        "special", "x or y is NaN and a tensor has 33 or more elements",
    ),
    "vector: past a block": ("minimum", "int32", minimum_but("out.flat[4096:] = 0"), "value", "4097 or more"),
    "vector: a 16-bit index": ("minimum", "int8", minimum_but("out.flat[2**16 :] = 0"), "value", "65537 or more"),
    "magnitude: no shift in softmax": (
        "softmax", "float32", "def softmax(x, axis): return np.exp(x) / np.exp(x).sum(axis, keepdims=True)",
        "special", past("some |x|", 6, 7),  # exp overflows from 89 on
    ),
    "magnitude: one shift for all rows": (
        "softmax", "float32",
        "def softmax(x, axis):\n    e = np.exp(x - x.max(initial=-np.inf))\n    return e / e.sum(axis, keepdims=True)",
        "special", past("some |x|", 5, 6, 7),  # a row that lies 104 under another underflows to 0 / 0
    ),
    "magnitude: a reciprocal overflows": (
        "divide", "float32", "def divide(x, y): return x * (1 / y)", "special", "|y| < 2**-12",
    ),
    "magnitude: squares in complex division": (
        "divide", "complex64", "def divide(x, y): return x * y.conj() / (y * y.conj()).real",
        "special", re.compile(r"\|y\| < 2\*\*-6[2-5]"),  # where its square underflows
    ),
    "precision: float32 inside float64": (
        "multiply", "float64",
        "def multiply(x, y): return (x.astype('f') * y.astype('f')).astype(x.dtype)", "value", "not a small whole",
    ),
    "precision: a float16 accumulator": (
        "sum", "float16",
        "def sum(x): return np.cumsum(x, dtype=x.dtype)[-1] if x.size else x.dtype.type(0)",
        # Small whole numbers add up exactly until the sum passes 2048, which takes over a hundred of them.
        "value", ["an element of x is not a small whole number", re.compile(r"a tensor has \d{3,} or more elements")],
    ),
    "precision: floor of the rounded quotient": (
        "floor_divide", "float64", "def floor_divide(x, y): return np.floor(x / y)",
        "value", "x or y is not a small whole number",  # as in 1 / 0.1, which rounds up to 10
    ),
    "integers: through float64": (
        "fmin", "int64", "def fmin(x, y): return np.fmin(x * 1.0, y * 1.0).astype(x.dtype)",
        "value", "|x| or |y| > 2**53",
    ),
    "integers: truncation": (
        "floor_divide", "int32", "def floor_divide(x, y): return (x - np.fmod(x, y)) // y", "value",
        "x and y have opposite signs",
    ),
    "integers: a difference overflows": (
        "minimum", "int32", "def minimum(x, y): return np.where(x - y < 0, x, y)",
        "value", past("|x| or |y|", 29, 30),  # they must lie 2**31 apart
    ),
    "integers: a narrow accumulator": (
        "sum", "int32", "def sum(x): return x.sum(dtype=np.int32).astype(np.int64)",
        "value", past("some |x|", *range(24, 31)),  # a few of them must add up to 2**31
    ),
    "integers: products through float64": (
        "matmul", "int64", "def matmul(x, y): return np.asarray(x * 1.0 @ y).astype(x.dtype)",
        "value", past("|y|", *range(22, 54)),  # a few products must add up to 2**53
    ),
    "integers: negation of the smallest": (
        "topk", "int32",
        "def topk(x, k, axis):\n    i = np.argsort(-x, axis).take(range(k), axis)\n"
        "    return np.take_along_axis(x, i, axis), i", "value", "-2147483648",
    ),
    "ties: neither operand": (
        "minimum", "int32", "def minimum(x, y): return x * (x < y) + y * (y < x)", "value", "x == y",
    ),
    "ties: one index twice": (
        "topk", "int32",
        "def topk(x, k):\n    out = np.sort(x)[..., ::-1][..., :k].copy()\n"
        "    first = [np.argsort(row, kind='stable')[np.searchsorted(np.sort(row), top)]\n"
        "             for row, top in ((x[at], out[at]) for at in np.ndindex(x.shape[:-1]))]\n"
        "    return out, np.array(first, np.int64).reshape(out.shape)", "value", "an element of x stands more than once",
    ),
    "shapes: 0-d": (
        "minimum", "float32", "def minimum(x, y): return np.atleast_1d(np.minimum(x, y))", "shape", "0-d",
    ),
    "shapes: empty": ("minimum", "float32", minimum_but("out.max()"), "raises", "empty"),
    "shapes: x cannot broadcast": (
        "minimum", "float32", "def minimum(x, y): return np.minimum(x, np.broadcast_to(y, x.shape))",
        "raises", "shapes differ",
    ),
    "shapes: rank 5": ("minimum", "float32", minimum_but("assert out.ndim < 5"), "raises", "rank is 5"),
    "shapes: tall": (
        "fill_diagonal", "float32",
        "def fill_diagonal_(x, value, offset):\n    if x.ndim > 2: return np.fill_diagonal(x, value)\n"
        "    top = x[: x.shape[1]]\n    top[np.eye(*top.shape, offset, dtype=bool)] = value", "value", "more rows",
    ),
    "shapes: an odd transform length": (
        "fft_c2r", "complex64",
        "def fft_c2r(x, axes, normalization, forward, last_dim_size):\n"
        "    if forward or len(axes) > 1: raise NotImplementedError\n"
        "    return np.fft.irfft(x, last_dim_size // 2 * 2 or None, axes[0], normalization)", "shape", "last_dim_size",
    ),
    "layouts: memory order": (
        "stanh", "float32",
        "def stanh(x): return 1.7159 * np.tanh(0.67 * x.ravel('K').reshape(x.shape))",
        "value", re.compile("x has the (transposed|permuted) layout|x is not contiguous"),
    ),
    "layouts: strides ignored": (
        "minimum", "float32",
        "def minimum(x, y):\n    if y.ndim == 2 and y.strides[1] == 2 * y.itemsize:\n"
        "        y = np.lib.stride_tricks.as_strided(y, strides=(y.strides[0], y.itemsize))\n"
        "    return np.minimum(x, y)", "value", "y has the stepped layout",
    ),
    "layouts: one tensor twice": (
        "subtract_", "float32", "def subtract_(x, y):\n    np.negative(x, out=x)\n    x += y\n    np.negative(x, out=x)",
        "value", "both operands",
    ),
    "attributes: axis ignored": (
        "softmax", "float64",
        "def softmax(x, axis):\n    e = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))\n"
        "    return e / e.sum(-1, keepdims=True)", "value", "axis is not -1",
    ),
    "attributes: legacy axis ignored": (
        "add", "float32", "def add(x, y, axis): return x + y", "value", "axis is not -1",
    ),
    "attributes: a flag ignored": (
        "scale", "float32", "def scale(x, scale, bias, bias_after_scale): return x * scale + bias",
        "value", "bias_after_scale is false",
    ),
    "attributes: zero taken for unset": (
        "scale", "float32", "def scale(x, scale): return x * (scale or 1)", "value", "scale is 0",
    ),
    "attributes: a value through float32": (
        "fill", "float64", "def fill(x, value): return np.full_like(x, np.float32(value))",
        "value", "not exact in float32",
    ),
    "attributes: no axes taken for none": (
        "sum", "int64", "def sum(x, axis): return x.sum(axis)", "shape", "axis is empty",
    ),
    "call forms: not in place": (
        "fill", "float32", "def fill_(x, value): return np.full_like(x, value)", "aliasing", None,
    ),
    "call forms: writes between the elements": (
        "fill", "float32",
        "def fill_(x, value):\n    x[...] = value\n    if x.size > 1 and x.strides[-1] > 4 and x.shape[-1] > 1: np.lib.stride_tricks.as_strided(x, [2], [4])[1] = 0; x[...] = value",
        "memory", "x has the stepped layout",
    ),
    "dtype": ("minimum", "float32", "def minimum(x, y): return np.minimum(x, y).astype(float)", "dtype", None),
    "no result": ("minimum", "float32", "def minimum(x, y): pass", "shape", None),
    "memory: input changed": (
        "minimum", "float32", minimum_but("y[...] = 0"), "mutation", [None, "one tensor is both operands"],  # y, and x
    ),
    "memory: input returned": (
        "scale", "float32", "def scale(x, scale): return x if scale == 1 else x * scale",
        "aliasing", "scale is 1",
    ),
    "memory: one buffer for every call": (
        "minimum", "float32",
        "kept = {}\n" + minimum_but("out, fresh = kept.setdefault(out.shape, out), out", "out[...] = fresh"),
        "aliasing", None,
    ),
    "memory: an element unwritten": (
        "fill", "float32",
        "def fill(x, value):\n    out = np.empty(x.shape, x.dtype)\n    out.flat[:-1] = value\n    return out",
        "memory", None,
    ),
    "memory: every second call": (
        "minimum", "float32", "calls = []\n" + minimum_but("calls.append(1)", "out = out * (len(calls) % 2)"),
        "nondeterminism", None,
    ),
}  # fmt: skip


def describes(expected, condition):
    if expected is None:
        return condition is None
    pattern = expected if isinstance(expected, re.Pattern) else re.compile(re.escape(expected))
    assert not pattern.search(" "), "this expectation would match every condition"
    return bool(condition and pattern.search(condition))


def assert_conditions(result, kind, expected):
    findings = [finding for finding in result.findings if finding.kind == kind]
    conditions = [finding.condition for finding in findings]
    assert conditions, result.findings
    assert expected != [], "this expectation would match every condition"
    for one in expected if isinstance(expected, list) else [expected]:
        assert any(describes(one, condition) for condition in conditions), conditions
    if expected is None:
        # A condition that could not be established is None as well, and says nothing about plain inputs.
        assert [(one.condition, one.established) for one in findings] == [(None, kind != "nondeterminism")]


@pytest.mark.parametrize("name", WRONG)
def test_is_caught_and_explained(check, name):
    op, dtype, source, kind, condition = WRONG[name]
    result = check(source, op.rstrip("_"), dtype=dtype)
    assert result.status == "fail"
    assert_conditions(result, kind, condition)


@pytest.mark.parametrize("empty", ["", " ", [], [""], re.compile(".*")], ids=repr)
def test_an_empty_expectation_is_refused(empty):
    result = SimpleNamespace(findings=[SimpleNamespace(kind="value", condition="x is NaN")])
    with pytest.raises(AssertionError, match="would match every condition"):
        assert_conditions(result, "value", empty)


def sizes(finding):
    return [math.prod(tensor["shape"]) for tensor in finding.case["inputs"].values()]


@pytest.mark.parametrize(
    "name",
    [
        "wrong everywhere",
        "special: NaN dropped",
        "integers: through float64",
        "ties: neither operand",
        "dtype",
    ],
)
def test_one_cause_is_one_finding_of_one_element(check, name):
    op, dtype, source, _, _ = WRONG[name]
    (finding,) = check(source, op, dtype=dtype).findings
    assert sizes(finding) == [1, 1]


def test_two_causes_are_two_findings(check):
    source = "def minimum(x, y):\n    out = np.asarray(np.fmin(x, y))\n    out.flat[1000:] = 0\n    return out"
    by_kind = {finding.kind: finding for finding in check(source, "minimum").findings}
    assert by_kind["special"].condition == "x or y is NaN"
    assert sizes(by_kind["value"]) == [1001, 1001]


def test_without_shrinking_the_case_is_as_drawn(check):
    (finding,) = check("minimum = np.maximum", "minimum", shrink=False).findings
    assert min(sizes(finding)) > 1


@pytest.mark.parametrize(("ulps", "status"), [(1, "pass"), (8, "warn"), (200, "fail")])
def test_grades_follow_the_budget(check, ulps, status):
    source = f"""
        def add(x, y):
            out = x + y
            for _ in range({ulps}):
                out = np.where(abs(out) < 1e30, np.nextafter(out, 0), out)
            return out
    """
    assert check(source, "add").status == status


def test_a_warning_beside_a_failure_is_not_taken_for_an_intermittent_one(check):
    source = """
        def add(x, y):
            out = np.asarray(x + y)
            out = np.where((x == -3) & (y == np.float32(0.1)), out + 6 * np.spacing(out), out)
            return np.where(np.isnan(x), 0, out)
    """
    findings = check(source, "add").findings
    assert [(finding.grade, finding.kind) for finding in findings] == [("fail", "special"), ("warn", "value")]
