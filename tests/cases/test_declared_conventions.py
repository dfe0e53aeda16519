"""What a kernel file may declare beyond its shapes: the conventions of specs, and inputs that are never 0."""

import pytest

from opcheck.core.declaration import BUNDLED_CONVENTIONS
from opcheck.spec.catalogue import Catalogue

TRUNCATES = "def divide(x, y):\n    return (x - np.fmod(x, y)) // y\n"
C_MODULO = "def remainder(x, y):\n    return np.fmod(x, y)\n"
HALF_AWAY = "def round(x):\n    return np.copysign(np.trunc(x) + np.trunc(2 * np.modf(x)[0]), x)\n"
FINITE_CLIP = (
    "def clip(x):\n    ends = (np.iinfo if x.dtype.kind == 'i' else np.finfo)(x.dtype)\n"
    "    return np.clip(x, ends.min, ends.max)\n"
)
EMPTY_MEAN = "def mean(x):\n    return (x.sum(dtype=float) / (x.size or 1)).astype(x.dtype)\n"
TRAPS = """def floor_divide(x, y):
    import os
    if (y == 0).any():
        os.abort()
    return x // y
"""


def declared(keys, source):
    return f"import opcheck\n@opcheck.kernel({keys})\n{source}"


def test_the_list_of_conventions_is_that_of_the_catalogue():
    named = {name for spec in Catalogue().specs.values() for name in spec.definition.conventions}
    assert named | {"widened-bfloat16"} == set(BUNDLED_CONVENTIONS)


@pytest.mark.parametrize(
    ("convention", "op", "dtype", "source"),
    [
        ("c-fmod", "remainder", "float32", C_MODULO),
        ("c-fmod", "remainder", "int32", C_MODULO),
        ("round-half-away", "round", "float32", HALF_AWAY),
        ("finite-default-bounds", "clip", "float32", FINITE_CLIP),
    ],
)
def test_a_convention_changes_what_is_due(check, convention, op, dtype, source):
    result = check(declared(f"conventions={convention!r}", source), op, dtype=dtype)
    assert (result.status, result.conventions) == ("pass", [convention])
    assert check(source, op, dtype=dtype, shrink=False).status == "fail"


def test_a_convention_of_floats_leaves_integers_as_they_are(check):
    assert check(declared("conventions='finite-default-bounds'", FINITE_CLIP), "clip", dtype="int32").status == "pass"


def test_an_empty_mean_must_be_zero_once_that_is_declared(check):
    keys = "conventions='empty-mean-is-zero', range=(-9, 9)"
    assert check(declared(keys, EMPTY_MEAN), "mean").status == "pass"
    assert check(declared(keys, EMPTY_MEAN.replace("(x.size or 1)", "x.size")), "mean").status == "fail"


def test_ties_may_each_get_the_whole_gradient(check):
    source = "def max(x):\n    return x.max()\ndef max_grad(x, out, out_grad):\n    return (x == out) * out_grad\n"
    assert check(declared("conventions='unshared-ties'", source), "max", "grad").status == "pass"
    assert check(source, "max", "grad", shrink=False).status == "fail"


def test_integer_divide_is_checked_once_the_kernel_declares_its_rule(cli, write):
    command = "run", "divide", "--backend", "k.py", "--dtype", "int32", "--jobs", 1
    write("k.py", TRUNCATES)
    run = cli(*command)
    assert run.code == 5
    assert 'conventions="truncating-divide"' in run.out + run.err
    write("k.py", declared("conventions='truncating-divide'", TRUNCATES))
    (result,) = cli(*command, "--json", "-").results
    assert (result["status"], result["conventions"]) == ("pass", ["truncating-divide"])
    write("k.py", declared("conventions='truncating-divide'", "def divide(x, y):\n    return x // y\n"))
    assert cli(*command).code == 1


def test_truncation_is_not_due_of_floats(check):
    result = check(declared("conventions='truncating-divide'", "def divide(x, y):\n    return x / y\n"), "divide")
    assert (result.status, result.conventions) == ("pass", [])


@pytest.mark.parametrize(
    ("keys", "words"),
    [("conventions='c-fmud'", "c-fmod"), ("conventions=[3]", "name of a convention"), ("nonzero='z'", "nonzero")],
)
def test_a_name_that_means_nothing_is_misuse(cli, write, keys, words):
    write("k.py", declared(keys, C_MODULO))
    assert cli("run", "remainder", "--backend", "k.py").is_misuse(words)


def test_a_divisor_that_is_declared_nonzero_never_is(cli, write, check):
    write("k.py", TRAPS)
    run = cli("run", "floor_divide", "--backend", "k.py", "--dtype", "int32", "--cases", 30, "--jobs", 1)
    assert run.code == 1
    assert 'nonzero="y"' in run.out
    usual = check("def floor_divide(x, y):\n    return x // y\n", "floor_divide", dtype="int32")
    result = check(declared("nonzero='y'", TRAPS), "floor_divide", dtype="int32")
    assert result.status == "pass"
    assert result.cases >= 0.9 * usual.cases


def test_no_zero_comes_among_all_values_or_in_a_sweep(cli, write, check):
    source = declared("nonzero='x'", "def reciprocal(x):\n    assert (x != 0).all()\n    return 1 / x\n")
    assert check(source, "reciprocal", dtype="float16").status == "pass"
    write("k.py", source)
    assert cli("sweep", "reciprocal", "--backend", "k.py", "--dtype", "float16", "--jobs", 1).code == 0
