"""What the cases of a default run cover, whatever the seed."""

import itertools
import random

import numpy as np
import pytest

from opcheck.cases.covering import covering_rows
from opcheck.cases.generate import Generator
from opcheck.cases.layouts import LAYOUTS
from opcheck.cases.limits import Limits
from opcheck.cases.longest import longest_cases
from opcheck.cases.schedule import endless_cases
from opcheck.cases.sharing import Share
from opcheck.cases.support import Form, Support
from opcheck.core.declaration import checked_keys
from opcheck.spec.catalogue import Catalogue

CATALOGUE = Catalogue()
CHECKS = ["forward", "grad"]


def generator(op, check="forward", seed=0, **keys):
    spec = CATALOGUE.get(op)
    form = Form.complete(spec)
    support = Support(form, gradient=form).within(Limits.of(spec, checked_keys(keys)))
    return Generator(spec, support, check, "float32", seed)


def stratum(source, name):
    return [case for design in source.designs()[name] if (case := source.case(design))]


def is_model_length(length):
    return length > 64 and length % 8 == 0 and length & (length - 1) != 0


@pytest.mark.parametrize("seed", range(5))
def test_a_covering_array_has_every_pair_that_does_not_clash_in_few_rows(seed):
    dice = random.Random(seed)
    sizes = tuple(dice.randint(2, 7) for _ in range(6))
    clashes = frozenset(map(frozenset, [((0, 0), (1, 0)), ((2, 1), (5, 1))]))
    rows = covering_rows(sizes, clashes, seed)
    met = {frozenset(pair) for row in rows for pair in itertools.combinations(enumerate(row), 2)}
    levels = [[(factor, level) for level in range(size)] for factor, size in enumerate(sizes)]
    every = {frozenset(pair) for two in itertools.combinations(levels, 2) for pair in itertools.product(*two)}
    assert met == every - clashes
    assert len(rows) <= 2 * np.prod(sorted(sizes)[-2:])


def length_class(length):
    names = {1: "one", 2: "short", 3: "short", 8: "aligned", 16: "aligned"}
    return names.get(length, "long" if is_model_length(length) else "odd")


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("seed", range(3))
def test_the_cases_themselves_cover_the_pairs(check, seed):
    """The factors are read off the tensors, so a design that could not be drawn does not count."""
    met = set()
    for case in stratum(generator("var", check, seed), "pairs"):
        x = case.inputs["x"]
        values = "whole" if (x == np.rint(x)).all() else "other"
        row = {f"axis {axis}": length_class(x.shape[axis]) for axis in range(-min(x.ndim, 2), 0)}
        row |= {"rank": x.ndim, "layout": case.layouts.get("x"), "values": values}
        row |= {name: case.attrs[name] for name in ("keepdim", "unbiased")}
        met |= {frozenset(pair) for pair in itertools.combinations(row.items(), 2)}
    classes = ["one", "short", "aligned", "odd", "long"]
    levels = {"axis -1": classes, "axis -2": classes, "rank": [3, 4], "layout": [None, *LAYOUTS]}
    levels |= {"values": ["whole", "other"], "keepdim": [False, True], "unbiased": [False, True]}
    named = [[(name, level) for level in own] for name, own in levels.items()]
    wanted = {frozenset(pair) for two in itertools.combinations(named, 2) for pair in itertools.product(*two)}
    assert wanted - met == {frozenset({("axis -1", "long"), ("axis -2", "long")})}


@pytest.mark.parametrize("check", CHECKS)
def test_two_attributes_meet_in_either_order(check):
    cases = stratum(generator("scale", check), "pairs")
    assert {np.sign(case.attrs["scale"] - case.attrs["bias"]) for case in cases} >= {-1, 1}


@pytest.mark.parametrize("seed", range(3))
def test_a_gradient_gets_axes_in_either_order(seed):
    cases = stratum(generator("fft_r2c", "grad", seed), "pairs")
    places = [[axis % case.inputs["x"].ndim for axis in case.attrs["axes"]] for case in cases]
    assert {axes[0] < axes[-1] for axes in places if len(axes) > 1} == {True, False}


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("op", ["add", "matmul", "bmm", "attention", "conv2d", "max_pool2d", "embedding", "stft"])
def test_every_axis_of_every_input_passes_2_to_the_16(op, check):
    source = generator(op, check)
    cases = [*longest_cases(source), *(stratum(source, "long axes") if source.spec.elementwise else ())]
    shapes = [(key, shape) for case in cases for key, shape in case.shapes.items()]
    # Where the rank is free, an axis may be counted from either end.
    axes = [(key, {axis, axis - len(shape)}, n) for key, shape in shapes for axis, n in enumerate(shape)]
    long = {(key, name) for key, names, length in axes if length > 2**16 for name in names}
    assert axes
    assert [(key, names) for key, names, _ in axes if not any((key, name) in long for name in names)] == []


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("seed", range(3))
def test_attention_meets_thousands_of_keys_with_values_of_one_sign(check, seed):
    cases = longest_cases(generator("attention", check, seed))
    assert any(c.shapes["q"][2] == 1 and c.shapes["v"][2] >= 32_000 and (c.inputs["v"] > 0).all() for c in cases)


@pytest.mark.parametrize("seed", range(3))
def test_an_aligned_matmul_meets_a_long_sum(seed):
    source = generator("matmul", seed=seed)
    shapes = [case.shapes.values() for case in [*stratum(source, "model lengths"), *longest_cases(source)]]
    assert any(x == (64, 2304) and y == (2304, 64) for x, y in shapes)
    assert any(x[0] == 1 and max(x + y) >= 5120 for x, y in shapes)


def test_a_gradient_has_long_sums_of_one_sign():
    cases = stratum(generator("add", "grad"), "model lengths")
    assert any(
        c.upstream["out"].size > 4000 and (c.upstream["out"] > 0).all() and c.inputs["y"].size < 4 for c in cases
    )


def test_a_long_run_keeps_finding_lengths():
    lengths = [case.shapes["x"][-1] for case in itertools.islice(endless_cases(generator("rms_norm")), 900)]
    assert len(set(filter(is_model_length, lengths[600:])) - set(lengths[:600])) >= 5


def test_some_indices_are_skewed():
    source = generator("embedding")
    design = next(one for one in source.designs()["plain"])
    design.style.rank, design.style.pinned = 1, {0: 1000, 2: 1000}
    most_common = [np.bincount(source.case(design).inputs["x"]).max() for _ in range(10)]
    assert any(50 < count < 300 for count in most_common)


def test_the_dtypes_of_a_run_share_the_costly_cases():
    assert Share.of("int8", ()).leads
    assert [Share.of(name, ("float64", "bfloat16")).leads for name in ("float64", "bfloat16")] == [False, True]
    follower = generator("softmax")
    follower.strata.share = Share(1)
    assert not list(longest_cases(follower))
    assert 0 < len(follower.designs()["model lengths"]) < len(generator("softmax").designs()["model lengths"]) / 4


@pytest.mark.parametrize("op", ["add", "softmax", "attention"])
def test_the_longest_cases_keep_to_the_limits(op):
    assert all(
        max(case.shapes[key]) <= 4096 for case in longest_cases(generator(op, max_length=4096)) for key in case.inputs
    )
    aligned = list(longest_cases(generator(op, multiple_of={-1: 4})))
    assert any(max(shape) > 2**16 for case in aligned for shape in case.shapes.values())
    assert all(shape[-1] % 4 == 0 for case in aligned for shape in case.shapes.values())
