"""`opcheck audit`: planted faults are caught, and a weak spec is shown to be weak."""

import pytest

from opcheck.engine.pool import Pool
from opcheck.engine.unit import Settings, Unit
from opcheck.spec.catalogue import Catalogue
from opcheck.tools.audit.backends import PlantedChoice
from opcheck.tools.audit.run import audit

SPEC = """
- op: shift
  args: (Tensor x, float by = 1)
  output: Tensor(out)
  dtypes: [float32, float64]
  elementwise: true
  shape: x
  reference: mine.shift
  backward: shift_grad
"""


def outcomes(op, specs=()):
    return {planting.fault: planting for planting in audit([Catalogue(specs).get(op)], seed=0, jobs=1)}


@pytest.mark.parametrize(
    ("op", "aside"),
    [
        ("minimum", {"swapped operands", "a missing conjugate"}),
        pytest.param("multiply", {"swapped operands", "a tie counted twice"}, marks=pytest.mark.long),
    ],
)
def test_every_fault_that_can_show_is_caught(op, aside):
    found = {fault: planting.outcome for fault, planting in outcomes(op).items() if planting.outcome != "caught"}
    # Neither op has a sum or a library function of its own.
    unused = ("a bfloat16 running total", "a bfloat16 running total in a gradient", "a cheap approximation")
    inner = "a 16-bit index on an inner axis"  # an elementwise op gets its long axes in a matrix
    assert found == dict.fromkeys([*aside, inner, *unused, *(f"{fault} in 16 bits" for fault in unused)], "set aside")


def test_with_no_fault_the_wrapper_passes():
    units = [Unit(Catalogue().get(op), check, "float32") for op in ("minimum", "sum") for check in ("forward", "grad")]
    with Pool(PlantedChoice(""), Settings()) as pool:
        assert [result.status for _, result in pool.run(units)] == ["pass"] * 4


@pytest.mark.parametrize(
    ("weakness", "fault", "part"),
    [
        ("draw: {by: [1]}", "the attribute by ignored", "`draw`"),
        ("accuracy: {scale: 1e10 * (1 + abs(x))}\n  unjudged: not abs(x) < 1e30", "lower precision", "`accuracy`"),
        ("gradient_floor: 1e5", "a gradient 0.1% off", "`gradient_floor`"),
    ],
)
def test_a_miss_names_the_weak_part_of_a_spec(write, weakness, fault, part):
    write("specs/mine.py", "def shift(x, by): return x + by")
    planting = outcomes("shift", [write("specs/shift.yaml", f"{SPEC}  {weakness}").parent])[fault]
    assert planting.outcome == "missed"
    assert part in planting.reason


def test_the_command(cli, write):
    write("specs/mine.py", "def shift(x, by): return x + by")
    write("specs/shift.yaml", SPEC + "  unjudged: isnan(x)")
    run = cli("audit", "shift", "--specs", "specs", "--json", "-")
    assert run.code == 1
    (miss,) = [one for one in run.report["faults"] if one["outcome"] == "missed"]
    assert (miss["fault"], miss["reason"][:10]) == ("NaN dropped", "`unjudged`")


@pytest.mark.long
def test_the_catalogue_catches_99_percent(cli):
    faults = [one["outcome"] for one in cli("audit", "--all", "--json", "-", seconds=7200).report["faults"]]
    assert faults.count("caught") >= 99 * faults.count("missed")


@pytest.mark.parametrize("op", ["softmax", "gelu"])
def test_losses_of_precision_are_planted_and_caught_in_16_bits(op):
    found = outcomes(op)
    faults = [
        "a result 3% off",
        "a gradient 5% off",
        "a cheap approximation",
        *["a bfloat16 running total"] * (op != "gelu"),
    ]
    for fault in faults:
        assert (found[fault].dtype, found[fault].outcome) == ("float32", "caught")
        assert (found[f"{fault} in 16 bits"].dtype, found[f"{fault} in 16 bits"].outcome) == ("bfloat16", "caught")


@pytest.mark.parametrize(("keys", "outcome"), [("", "missed"), ("stored: 0\n  gradient_stored: 0", "caught")])
def test_a_16_bit_spec_needs_stored(write, keys, outcome):
    write("specs/mine.py", "def shift(x, by): return x + by")
    spec = f"{SPEC.replace('float32, float64', 'bfloat16')}  accuracy: {{scale: abs(x) + abs(by)}}\n  {keys}"
    planting = outcomes("shift", [write("specs/shift.yaml", spec).parent])["a result 3% off in 16 bits"]
    assert (planting.outcome, "without `stored`" in planting.reason) == (outcome, outcome == "missed")
