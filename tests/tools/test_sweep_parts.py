"""A sweep's inputs, its screen, and the mpmath functions that confirm it."""

import math

import mpmath
import numpy as np
import pytest

from opcheck.backends.outcome import Outcome
from opcheck.cases.case import Case
from opcheck.cases.limits import Limits
from opcheck.cases.support import Support
from opcheck.cases.values import special_values
from opcheck.core.arrays import cast, float_format
from opcheck.core.spans import Span
from opcheck.judge.compare import fail_ratio
from opcheck.judge.dispatch import judge
from opcheck.oracle.base import DeclaredOracle
from opcheck.oracle.evaluation import Reference
from opcheck.spec.catalogue import Catalogue
from opcheck.tools.sweep.domain import Domain, Narrowing
from opcheck.tools.sweep.inputs import Source
from opcheck.tools.sweep.measuring import Meter

CATALOGUE = Catalogue()
OF_ONE_NUMBER = [
    spec
    for family in ("unary", "activation")
    for spec in CATALOGUE.select(family)
    if spec.elementwise and spec.definition.precise and len(spec.inputs) == 1 and spec.op != "round"
]


def source_of(op, dtype, *words, samples=2**16, seed="0", **keys):
    spec = CATALOGUE.get(op)
    domain = Domain.of(spec, dtype, Limits.of(spec, keys), Narrowing.read(spec, words), samples, False)
    return Source(domain, seed)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-0.3, 0), (1e-50, 0.1), (-1e50, -1e-50), (-math.inf, math.inf)])
def test_a_span_holds_exactly_the_values_in_its_range(dtype, low, high):
    every = Span.whole(dtype).run(0, 2**16)
    assert np.unique(every.view(np.uint16)).size == 2**16
    wide, span = every.astype(np.float64), Span.whole(dtype).between(low, high)
    assert span.run(0, span.count).tobytes() == every[(wide >= low) & (wide <= high)].tobytes()


def test_two_narrow_operands_meet_in_every_pair():
    inputs = source_of("ldexp", "float16", "x=1:1.01", "y=-2:4").chunk(0).inputs
    assert sorted(zip(inputs["x"].tolist(), inputs["y"].tolist(), strict=True)) == [
        (1 + step / 1024, y) for step in range(11) for y in range(-2, 5)
    ]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_samples_cover_bit_patterns_ordinary_values_and_special_points(dtype):
    x, form = source_of("exp", dtype).chunk(0).inputs["x"], float_format(dtype)
    assert set(special_values(dtype).astype(str)) <= set(x.astype(str))
    assert np.mean((abs(x) > 1e10) & np.isfinite(x)) > 0.1
    assert np.mean((abs(x) > 0.01) & (abs(x) < 100)) > 0.3
    for point in (1, math.pi, math.log(form.largest)):
        assert np.unique(x[abs(x - point) < 100 * form.eps * point]).size > 3
    assert x.tobytes() != source_of("exp", dtype, seed="1").chunk(0).inputs["x"].tobytes()


def test_samples_keep_to_the_limits_in_each_part_of_a_complex_number():
    x = source_of("exp", "complex64", "x=-1:", range=(None, 3), finite=True).chunk(0).inputs["x"]
    assert [(part.min(), part.max()) for part in (x.real, x.imag)] == [(-1, 3)] * 2


@pytest.mark.parametrize("conventions", [(), ("flush-subnormals",)])
@pytest.mark.parametrize("op", ["exp", "gelu", "reciprocal", "softsign", "floor"])
def test_each_element_gets_the_verdict_that_run_gives_it(op, conventions):
    oracle, rng = DeclaredOracle(CATALOGUE.get(op)), np.random.default_rng(0)
    x = source_of(op, "float32", samples=2000).chunk(0).inputs["x"]
    meter = Meter(oracle, Support(), {})
    # Few enough are wrong for mpmath to see them all, and the screen does not serve where a kernel may flush.
    for inputs in (x, x[(abs(x) > 1e-9) & (abs(x) < 50)]):
        evaluation = meter.evaluated({"x": inputs})
        got, places = cast(evaluation.outputs["out"], "float32"), np.r_[:16, rng.choice(inputs.size, 16)]
        got.view(np.int32)[places] += rng.choice([1, 3, 14, 18, 250, 270, 2**22], places.size).astype(np.int32)
        got[places[-2:]] = 0, np.inf
        errors = meter.errors(evaluation, "out", got, conventions, floor=1)  # the screen at its widest
        full, _ = meter.in_full(evaluation, "out", got, conventions)
        assert errors.ulps.tolist() == full.ulps.tolist()
        assert errors.shares.max() > 1
        for place in places:
            alone = Case(op, "forward", {"x": inputs[[place]]})
            verdict = judge(oracle, Support(), alone, Outcome(outputs={"out": got[[place]]}, conventions=conventions))
            share = errors.shares[place]
            expected = [] if share <= 1 else ["warn" if share <= fail_ratio("float32") else "fail"]
            assert [fault.grade for fault in verdict.faults] == expected
            assert [fault.message for fault in verdict.faults] == [
                errors.fault_at(place).message_at((0,)) for _ in expected
            ]


@pytest.mark.parametrize("spec", OF_ONE_NUMBER, ids=lambda spec: spec.op)
def test_mpmath_agrees_with_the_reference_over_the_whole_range(spec):
    reference = Reference(spec)
    sizes = [1e-300, 1e-9, 0.3, 0.9, 1.5, 4.25, 12.5, 30.5, 1e7 + 0.5, 1e300]
    x, compared = np.array([0, *sizes, *(-size for size in sizes)]), 0
    for attrs in [spec.defaults, *({**spec.defaults, a.name: True} for a in spec.attrs if a.kind == "bool")]:
        for one, value in zip(x, reference.compute({"x": x}, attrs)["out"], strict=True):
            with mpmath.workprec(160):
                precise = reference.precisely({"x": mpmath.mpf(one)}, attrs).get("out")
            if precise is not None:
                compared += 1
                assert float(precise) == pytest.approx(float(value), rel=1e-11, abs=1e-305), one
    assert compared >= 4
