"""Random ops: the mistakes that people make fail, right kernels pass at any seed, and the tools treat them sensibly."""

import json
import subprocess
import sys

import numpy as np
import pytest

from opcheck.backends.execute import execute
from opcheck.cases.designs import CaseDesign, vector
from opcheck.cases.drawing import Style
from opcheck.cases.generate import Generator
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.judge import uniformity
from opcheck.judge.dispatch import judge
from opcheck.oracle.base import DeclaredOracle
from opcheck.spec.catalogue import Catalogue
from opcheck.tools.audit.backends import PlantedBackend

HEADER = "rng = np.random\nlike = lambda x, values: np.asarray(values).astype(x.dtype)\n"
DROPOUT = "def dropout(x, p):\n    keep = {}\n    return like(x, np.where(keep, {}, 0))\n"
KEEP, SCALED = "rng.random(x.shape) >= p", "x / (1 - p) if p < 1 else 0"
NORMAL = "def normal_like(x, mean, std):\n    z = rng.standard_normal(x.shape)\n    return like(x, mean + std * {})\n"
RANDINT = "def randint_like(x, low, high): return like(x, low + {})"
TOP_P = """
def top_p_sampling(x, ps):
    order = np.argsort(-x)
    falling = np.take_along_axis(x, order, 1).astype(float)
    after = falling.cumsum(1)
    before = after - falling
    keep = {}
    keep[:, :1] = True
    picks = (np.log(falling * keep) + rng.gumbel(size=x.shape)).argmax(1)
    return order[np.arange(len(x)), picks]
"""
RACE = """
def multinomial(x, num_samples):
    keys = np.log(x.astype(float)) * {} + rng.gumbel(size=x.shape)
    return np.argsort(-keys)[..., :num_samples]
"""
SEEDED = "np.random.default_rng({}).random({})"

# The op and dtype, the kernel, and the kind and some words of its finding.
WRONG = {
    "p swapped": ("dropout", DROPOUT.format("rng.random(x.shape) < p", SCALED), "distribution", "has a share of"),
    "no scale": ("dropout", DROPOUT.format(KEEP, "x"), "value", "expected"),
    "p 2% off": ("dropout", DROPOUT.format(KEEP + " * (1.02 if p < 0.9 else 1)", SCALED), "distribution", "of 0.51"),
    "one mask for all rows": (
        "dropout",
        DROPOUT.format("rng.random(x.shape[-1:]) >= p", SCALED),
        "distribution",
        "not independent",
    ),
    "one mask for all blocks": (
        "dropout",
        DROPOUT.format("np.resize(rng.random(1000), x.shape) >= p", SCALED),
        "distribution",
        "1000 apart",
    ),
    "a fixed seed": (
        "dropout",
        DROPOUT.format(SEEDED.format(0, "x.shape") + " >= p", SCALED),
        "distribution",
        "the seed never advanced",
    ),
    "the seed added to the offset": (
        "dropout",
        DROPOUT.replace("p):", "p, seed):").format(
            SEEDED.format("seed >> 12", "x.size + 4096") + "[seed % 4096 :][: x.size].reshape(x.shape) >= p", SCALED
        ),
        "distribution",
        "not independent",
    ),
    "a tail that is never dropped": (
        "dropout",
        DROPOUT.format(
            f"({KEEP}) | (np.arange(x.size).reshape(x.shape) == (36 if x.size == 37 and p < 1 else -1))", SCALED
        ),
        "distribution",
        "[36]",
    ),
    "clipped tails": ("normal_like", NORMAL.format("z.clip(-4, 4)"), "distribution", "quantiles"),
    "twelve uniforms": ("normal_like", NORMAL.format("(rng.random((12, *x.shape)).sum(0) - 6)"), "distribution", ""),
    "through float16": ("normal_like", NORMAL.format("z.astype('float16').astype(float)"), "distribution", "equal an"),
    "the upper end": (
        "uniform_like:float16",
        "def uniform_like(x): return like(x, rng.random(x.shape))",
        "support",
        "is 1.0, and must be at least min and under max",
    ),
    "modulo bias": (
        "randint_like:int32",
        RANDINT.format("rng.randint(2**32, size=x.shape) % (high - low)"),
        "distribution",
        "quantiles",
    ),
    "integers through float32": (
        "randint_like:int32",
        RANDINT.format("(rng.randint(2**24, size=x.shape) / 2**24 * (high - low)).astype(int)"),
        "distribution",
        "",
    ),
    "a temperature": ("multinomial", RACE.format(1.05), "distribution", ""),
    "a masked token": ("multinomial", RACE.replace("float))", "float) + 1e-3)").format(1), "support", "above 0"),
    "one token too few": ("top_p_sampling", TOP_P.format("after <= ps[:, None]"), "distribution", "quantiles"),
    "one token too many": ("top_p_sampling", TOP_P.format("np.roll(before, 1, 1) < ps[:, None]"), "support", "nucleus"),
}
QUICK = ("p 2% off", "no scale", "one mask for all rows", "a fixed seed", "clipped tails", "one token too many")


def parts(op):
    return {"op": op.partition(":")[0], "dtype": op.partition(":")[2] or "float32"}


@pytest.mark.parametrize("name", [one if one in QUICK else pytest.param(one, marks=pytest.mark.long) for one in WRONG])
def test_a_wrong_sampler_fails(check, name):
    op, source, kind, words = WRONG[name]
    result = check(HEADER + source, **parts(op), shrink=False, fail_fast=True)
    assert result.status == "fail"
    assert (result.findings[0].kind, words in result.findings[0].message) == (kind, True), result.findings[0].message


RIGHT = [
    ("dropout:bfloat16", DROPOUT.format(KEEP, SCALED)),
    ("normal_like:bfloat16", NORMAL.format("z")),
    ("uniform_like:bfloat16", "def uniform_like(x): return like(x, rng.randint(128, size=x.shape) / 128)"),
    ("randint_like:int32", RANDINT.format("rng.randint(high - low, size=x.shape)")),
    ("multinomial:float16", RACE.format(1)),
    (
        "top_p_sampling:bfloat16",
        TOP_P.format("before < ps[:, None].astype(float)").replace("(-x)", "(-x.astype(float))"),
    ),
]


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("op", "source"), RIGHT, ids=[op for op, _ in RIGHT])
def test_a_right_sampler_passes(check, op, source, seed):
    result = check(HEADER + source, **parts(op), seed=seed)
    assert (result.status, result.findings) == ("pass", [])


BACKWARD = "def dropout_grad(x, out, out_grad, p): return like(x, np.where({}, out_grad / (1 - p) if p < 1 else 0, 0))"


@pytest.mark.parametrize(("mask", "status"), [("out != 0", "pass"), (KEEP, "fail")])
def test_the_backward_must_use_the_forwards_mask(check, mask, status):
    source = HEADER + DROPOUT.format(KEEP, SCALED) + BACKWARD.format(mask)
    assert check(source, "dropout", "grad", cases=30, shrink=False).status == status


SHUFFLE = """
def randperm(n):
    out = list(range(n))
    for i, share in enumerate(rng.random(n).tolist()):
        j = {}
        out[i], out[j] = out[j], out[i]
    return np.array(out, np.int64)
"""


@pytest.mark.parametrize(
    ("partner", "status"),
    [
        ("int(share * n)", "fail"),  # any place, where only the earlier ones may be chosen
        pytest.param("int(share * i)", "fail", marks=pytest.mark.long),  # Sattolo's: always one cycle
        pytest.param("int(share * (i + 1))", "pass", marks=pytest.mark.long),
    ],
)
def test_a_biased_shuffle_fails(check, partner, status):
    result = check(HEADER + SHUFFLE.format(partner), "randperm", dtype="int64", shrink=False, fail_fast=True)
    assert (result.status, [finding.kind for finding in result.findings]) == (
        status,
        ["distribution"] * (status == "fail"),
    )


@pytest.mark.parametrize(("name", "most"), [("p swapped", 64), ("no scale", 16)])
def test_a_failure_is_shrunk_and_replays_and_has_a_script(cli, write, name, most):
    kernel = write("kernel.py", HEADER + WRONG[name][1])
    flags = ("--backend", kernel, "--json", "-")
    finding = cli("run", "dropout", "--dtype", "float32", "--cases", 24, "--jobs", 1, "--fail-fast", *flags).findings[0]
    assert np.prod(finding["case"]["inputs"]["x"]["shape"]) <= most
    assert [one["message"] for one in cli("replay", finding["file"], *flags).findings] == [finding["message"]]
    (script := kernel.with_name("script.py")).write_text(cli("replay", finding["file"], *flags[:2], "--script").out)
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 1
    write("kernel.py", HEADER + DROPOUT.format(KEEP, SCALED))
    assert subprocess.run([sys.executable, script], capture_output=True).stdout.endswith(b"OK\n")


def test_a_typed_case_is_called_often_enough(cli, write):
    case = {"op": "dropout", "inputs": {"x": {"dtype": "float32", "shape": [500], "values": [1]}}}
    kernel = write("kernel.py", HEADER + DROPOUT.format("rng.random(x.shape) >= p + 0.02", SCALED))
    assert cli("replay", write("case.json", json.dumps(case)), "--backend", kernel).code == 1
    assert cli("replay", write("case.json", json.dumps(case | {"calls": -1}))).is_misuse(
        '"calls" must be a whole number'
    )


@pytest.mark.parametrize(
    ("backend", "op", "check", "kinds"),
    [
        ("torch", "dropout", "grad", []),
        ("onnxruntime", "categorical", "forward", []),
        ("onnxruntime", "dropout_with_mask", "forward", []),
        ("onnxruntime", "bernoulli", "forward", ["support"]),  # it draws 1 with the chance 1 - x
        pytest.param("jax", "exponential", "forward", [], marks=pytest.mark.long),
    ],
)
def test_frameworks_are_seeded_and_judged(kernel_for, backend, op, check, kinds):
    unit, settings = (
        Unit(Catalogue().get(op), check, "float32"),
        Settings(cases=2 + 2 * (op != "categorical"), shrink=False),
    )
    first, second = (run_unit(unit, kernel_for(backend), settings) for _ in range(2))
    assert (first.status, [finding.kind for finding in first.findings][:1]) == ("fail" if kinds else "pass", kinds)
    assert [one.message for one in first.findings] == [one.message for one in second.findings]


@pytest.mark.parametrize("chance", [1, 0.5, 0.02])
def test_the_bounds_hold_at_a_level_that_can_be_tried(monkeypatch, chance):
    """At a false-alarm rate of one half they must fail under half of all right samples. They fail far fewer."""
    monkeypatch.setattr(uniformity, "FALSE_ALARM", 0.5)
    rng, alarms = np.random.default_rng(0), 0
    for seed in range(100):
        numbers = rng.random((8, 5, 16))
        steps = np.where(numbers < chance, 0, chance), np.where(numbers < chance, chance, 1)
        alarms += bool(
            uniformity.departures(*((numbers, numbers) if chance == 1 else steps), np.zeros_like(numbers), seed)
        )
    assert alarms <= 10


@pytest.mark.parametrize("op", [op for op, spec in Catalogue().specs.items() if spec.is_random])
def test_each_reference_draws_from_its_own_distribution(op):
    spec, backend = Catalogue().get(op), PlantedBackend(None)
    support = backend.support(spec)
    generator = Generator(spec, support, "forward", "float32" if "float32" in spec.dtypes else "int64", 0)
    for _ in range(2):
        case = generator.case(CaseDesign(Style(2, pinned={0: 500, 1: 9}), draws=2**14)) or generator.case(
            CaseDesign(vector(500), draws=2**14)
        )
        verdict = judge(DeclaredOracle(spec), support, case, execute(backend, spec, support, case, 60))
        assert (verdict.faults, verdict.elements >= 2**14) == ([], True)
