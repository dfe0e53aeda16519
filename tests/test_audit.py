"""`opcheck audit`: planted faults are caught, and a weak spec is shown to be weak."""

import pytest

from opcheck.audit.backends import PlantedChoice
from opcheck.audit.run import audit
from opcheck.runner.pool import Pool
from opcheck.runner.unit import Settings, Unit
from opcheck.spec.catalogue import Catalogue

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
    return {trial.fault: trial for trial in audit([Catalogue(specs).get(op)], seed=0, jobs=1)}


@pytest.mark.parametrize(
    ("op", "aside"),
    [
        ("minimum", {"swapped operands", "a missing conjugate"}),
        pytest.param("multiply", {"swapped operands", "a tie counted twice"}, marks=pytest.mark.long),
    ],
)
def test_every_fault_that_can_show_is_caught(op, aside):
    found = {fault: trial.outcome for fault, trial in outcomes(op).items() if trial.outcome != "caught"}
    assert found == dict.fromkeys(aside, "set aside")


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
    trial = outcomes("shift", [write("specs/shift.yaml", f"{SPEC}  {weakness}").parent])[fault]
    assert trial.outcome == "missed"
    assert part in trial.reason


def test_the_command(cli, write):
    write("specs/mine.py", "def shift(x, by): return x + by")
    write("specs/shift.yaml", SPEC + "  unjudged: isnan(x)")
    run = cli("audit", "shift", "--specs", "specs", "--json", "-")
    assert run.code == 1
    (miss,) = [one for one in run.report["faults"] if one["outcome"] == "missed"]
    assert (miss["fault"], miss["reason"][:10]) == ("NaN dropped", "`unjudged`")


@pytest.mark.long
def test_the_catalogue_catches_99_percent(cli):
    faults = [one["outcome"] for one in cli("audit", "--all", "--json", "-").report["faults"]]
    assert faults.count("caught") >= 99 * faults.count("missed")
