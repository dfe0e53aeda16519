"""`@opcheck.kernel`, `--shape` and `--require-supported`."""

# ruff: noqa: E501

import numpy as np
import pytest

import opcheck
from opcheck.cases.generate import Generator
from opcheck.cases.limits import Limits
from opcheck.cases.support import Form, Support
from opcheck.core.declaration import checked_keys
from opcheck.spec.catalogue import Catalogue


def cases(op, check="forward", shapes=(), **keys):
    spec = Catalogue().get(op)
    form = Form.complete(spec)
    support = Support(form, gradient=form).within(Limits.of(spec, checked_keys(keys), shapes))
    return list(Generator(spec, support, check, "float32", 0).cases())


def declared(keys, source):
    return f"import opcheck\n@opcheck.kernel({keys})\n{source}"


@pytest.mark.parametrize("op", ["add", "softmax", "matmul", "rms_norm"])
@pytest.mark.parametrize(
    ("keys", "holds"),
    [
        ({"contiguous": True}, lambda case, x: not case.layouts),
        ({"ranks": [2, 3]}, lambda case, x: x.ndim in (2, 3)),
        ({"finite": True}, lambda case, x: np.isfinite(x).all()),
        ({"range": (0.25, 3)}, lambda case, x: ((x >= 0.25) & (x <= 3)).all()),
        ({"max_length": 32, "min_length": 1}, lambda case, x: all(1 <= n <= 32 for n in x.shape)),
        ({"multiple_of": 16, "ranks": 2}, lambda case, x: x.ndim == 2 and all(n % 16 == 0 for n in x.shape)),
        ({"multiple_of": {-1: 64}}, lambda case, x: x.shape[-1] % 64 == 0),
    ],
)
def test_cases_are_spent_inside_the_limits(op, keys, holds):
    drawn = cases(op, **keys)
    assert len(drawn) >= 80
    assert all(holds(case, case.inputs["x"]) for case in drawn)
    assert len({case.inputs["x"].shape for case in drawn}) >= 8


def test_the_ends_of_the_limits_are_tried():
    inputs = [case.inputs["x"] for case in cases("softmax", max_length=5000, range=(-7, 9), multiple_of={0: 2})]
    assert any(x.shape[-1] == 5000 for x in inputs)
    assert any(x.shape[-1] % 2 for x in inputs)
    assert {-7, 9} <= {end for x in inputs if x.size for end in (x.min(), x.max())}


def test_without_broadcasting():
    assert all(len(set(case.shapes.values())) == 1 for case in cases("lerp", "grad", broadcast=False))
    assert all(case.shapes["x"][:-2] == case.shapes["y"][:-2] for case in cases("matmul", broadcast=False))


@pytest.mark.parametrize(
    ("op", "given", "other"),
    [
        ("rms_norm", {"x": (3, 70)}, lambda shapes: shapes.get("weight", (70,)) in ((70,), (3, 70))),
        ("rms_norm", {"weight": (70,)}, lambda shapes: shapes["x"][-1] == 70),
        ("matmul", {"x": (9, 11)}, lambda shapes: 9 in shapes["y"] or 11 in shapes["y"]),
        ("matmul", {"x": (2, 9, 11), "y": (11, 4)}, lambda shapes: True),
        ("add", {"x": (5, 6)}, lambda shapes: shapes["y"] == (5, 6)),
        ("add", {"x": (5, 6), "y": ()}, lambda shapes: True),
    ],
)
def test_a_given_shape_is_kept_and_the_others_follow(op, given, other):
    drawn = cases(op, shapes=(given,))
    assert len(drawn) >= 80
    assert all(given.items() <= case.shapes.items() and other(case.shapes) for case in drawn)


def test_shrinking_keeps_to_the_limits_and_to_given_shapes(cli, write):
    write("k.py", declared("multiple_of=8, ranks=2, range=(1, 50)", "def add(x, y): return x + y + (x > 0).all()"))
    (finding,) = cli("run", "add", "--backend", "k.py", "--dtype", "float32", "--json", "-").findings
    assert (finding["case"]["inputs"]["x"]["shape"], finding["condition"]) == ([8, 8], None)
    write("k.py", "def add(x, y): return x + y + (x.shape == (600, 600))")
    shapes = ("--shape", "x=3,5", "--shape", "x=600,600")
    (finding,) = cli(
        "run", "add", "--backend", "k.py", "--dtype", "float32", *shapes, "--cases", 4, "--json", "-"
    ).findings
    assert finding["case"]["inputs"]["y"]["shape"] == [600, 600]
    assert cli("replay", finding["file"], "--backend", "k.py").code == 1


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        (["z=3"], "unknown tensor 'z'"),
        (["x=3", "y=4"], "lengths must broadcast"),
        (["x=N"], "such as x=4096,4096"),
        (["x=99999,99999"], "elements"),
    ],
)
def test_a_shape_that_cannot_be(cli, shapes, cause):
    assert cli("run", "add", *(word for shape in shapes for word in ("--shape", shape))).is_misuse(cause)


CUT = "def cut(v): return ((v.copy().view(np.uint32) + {}) & 0xFFFFE000).view(np.float32)\n"
TF32 = "def matmul(x, y): return cut(x) @ cut(y)\ndef matmul_grad(x, y, out_grad): return {}"
GRADIENTS = "cut(out_grad) @ cut(y).T, cut(x).T @ cut(out_grad)"


@pytest.mark.parametrize("rounding", [0, 0x1000])
@pytest.mark.parametrize("kind", ["forward", "grad"])
def test_tf32_rounds_the_operands(check, rounding, kind):
    keys, kernel = "finite=True, ranks=2, max_length=70, conventions={}", TF32.format(GRADIENTS)
    result = check(CUT.format(rounding) + declared(keys.format("'tf32'"), kernel), "matmul", kind, cases=40)
    assert (result.status, result.conventions) == ("pass", ["tf32"])
    assert check(CUT.format(rounding) + declared(keys.format("[]"), kernel), "matmul", kind, cases=10).status == "fail"


def test_tf32_is_no_wider_tolerance(check):
    kernel = "def matmul(x, y): return cut(x) @ cut(y) * np.float32(1 + 2**-12)"
    assert check(CUT.format(0) + declared("conventions='tf32'", kernel), "matmul", cases=20).status == "fail"


def test_a_declared_accumulator_sets_the_budget(check):
    kernel = "def sum(x): return np.cumsum(np.append(x.ravel(), x.dtype.type(0)))[-1]"
    assert check(declared("accumulator='float16'", kernel), "sum", dtype="float16").status == "pass"
    assert check(declared("", kernel), "sum", dtype="float16").status == "fail"
    assert check(declared("", kernel), "sum").status == "pass"
    assert check(declared("accumulator=np.float64", kernel), "sum").status == "fail"


def test_flushing_is_a_convention(check):
    kernel = "def multiply(x, y):\n    f = lambda v: np.where(abs(v) < 2.0**-126, v * 0, v)\n    return f(f(x) * f(y))"
    assert check(declared("conventions=['flush-subnormals']", kernel), "multiply").status == "pass"
    assert check(declared("", kernel), "multiply").status == "fail"


def test_only_what_is_declared_may_be_overwritten(check):
    kernel = "def add(x, y):\n    x += y\n    return x"
    assert check(declared("overwrites='x', broadcast=False", kernel), "add").status == "pass"
    assert check(declared("overwrites='y', broadcast=False", kernel), "add").findings[0].kind == "mutation"
    backward = "def softmax_grad(out, out_grad):\n    out_grad -= (out * out_grad).sum(-1, keepdims=True)\n    out *= out_grad\n    return out"
    forward = "def softmax(x):\n    e = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))\n    return e / e.sum(-1, keepdims=True)\n"
    assert check(forward + declared("overwrites=['out', 'out_grad']", backward), "softmax", "grad").status == "pass"
    assert check(forward + declared("overwrites='out'", backward), "softmax", "grad").findings[0].kind == "mutation"


def test_a_weight_of_another_dtype_keeps_its_digits(check):
    kernel = """def rms_norm(x, weight, epsilon):
    assert weight is None or weight.dtype == np.float32
    v = x.astype(np.float32)
    return (v / np.sqrt((v * v).mean(-1, keepdims=True) + epsilon) * (1 if weight is None else weight)).astype(x.dtype)"""
    source = declared("dtypes={'x': 'half', 'weight': np.float32}", kernel)
    assert check(source, "rms_norm", dtype="float16").status == "pass"
    assert (
        check(source.replace("else weight)", "else weight.astype(x.dtype))"), "rms_norm", dtype="float16").status
        == "fail"
    )


def test_op_names_a_kernel_and_validates_turns_reject_on(cli, write):
    write("k.py", declared("op='minus', dtypes='fp32', validates=True", "def fast(x, y): return x - y"))
    results = cli("run", "--all", "--backend", "k.py", "--json", "-").results
    assert [(r["op"], r["check"], r["status"]) for r in results] == [
        ("minus", "forward", "pass"),
        ("minus", "reject", "warn"),
    ]
    assert results[0]["limits"] == {"dtypes": ["float32"], "validates": True}


def test_require_supported_fails_a_decline_within_the_limits(cli, write):
    kernel = "def add(x, y):\n    if max(x.size, y.size) > 64: raise NotImplementedError\n    return x + y"
    run = ("run", "add", "--backend", "k.py", "--dtype", "float32")
    write("k.py", kernel)
    assert cli(*run).code == 0
    (finding,) = cli(*run, "--require-supported", "--json", "-").findings
    assert finding["condition"] == "a tensor has 65 or more elements"
    write("k.py", declared("ranks=1, max_length=64", kernel))
    assert cli(*run, "--require-supported").code == 0


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("contigous=True", ["k.py:3", "did you mean 'contiguous'"]),
        ("dtypes='flaot32'", ["did you mean 'float32'"]),
        ("range=(3, 1)", ["3 is above 1"]),
        ("overwrites='z'", ["overwrites: unknown name 'z'"]),
        ("op='minimun'", ["did you mean 'minimum'"]),
        ("multiple_of=8, max_length=4, min_length=1", ["no length is at least 1, at most 4 and a multiple of 8"]),
    ],
)
def test_a_mistake_in_a_declaration(cli, write, keys, words):
    write("k.py", declared(keys, "def add(x, y): return x + y"))
    assert cli("run", "--all", "--backend", "k.py").is_misuse(*words)


def test_a_described_kernel_is_still_the_function():
    described = opcheck.kernel(finite=True)(np.add)
    assert (described(1, 2), described.__name__, described.nin) == (3, "add", 2)


@pytest.mark.parametrize(("keys", "slow_ones"), [("few_shapes=True", (1,)), ("", (0, 1))])
def test_compiling_again_for_a_new_shape_is_no_hang(check, keys, slow_ones):
    kernel = """def add(x, y, seen=set()):
    import time
    time.sleep(x.shape not in seen and len(seen) in SLOW_ONES)
    seen.add(x.shape)
    return x + y"""
    assert (
        check(declared(keys, kernel.replace("SLOW_ONES", str(slow_ones))), "add", timeout=0.5, cases=12).status
        == "pass"
    )
