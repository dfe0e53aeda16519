"""Legacy names, extra attributes, versions, kernel selection and LoD."""

import json
from pathlib import Path

import pytest
from conftest import result_of

from opcheck.cases.files import case_from_json, case_to_json
from opcheck.spec.catalogue import Catalogue


def tensor(*values, **more):
    return {"dtype": "float32", "shape": [len(values)], "values": list(values), **more}


LEGACY = {"op": "elementwise_min", "inputs": {"X": tensor(1, 5), "Y": tensor(3, 2)}}
VERSIONED = """
- op: shift
  args: (Tensor x, float by, float scale = 2)
  output: Tensor(out)
  versions:
    - add: {by: 0}
    - {modify: {scale: 1}, delete: [fast], note: Doubles by default.}
"""


def test_a_case_in_legacy_names_replays(cli, write):
    write("case.json", json.dumps(LEGACY | {"attrs": {"axis": -1, "Scale_y": 1.0, "use_mkldnn": False}}))
    write("k.py", "def minimum(x, y): return x.copy()")
    assert cli("replay", "case.json").code == 0
    assert "out[1] is 5.0, expected 2.0" in cli("replay", "case.json", "--backend", "k.py").out


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"attrs": {"Scale_y": 2}}, "only at its default"),
        ({"op_version": 2}, "knows versions 0 to 1"),
        ({"inputs": {"X": tensor(1), "x": tensor(1), "y": tensor(1)}}, "both are given"),
        ({"inputs": {"x": tensor(1, 2, lod=[[0, 3]]), "y": tensor(1)}}, "must rise from 0 to 2"),
        ({"inputs": {"x": tensor(1, 2, lod="0 2"), "y": tensor(1)}}, "list of levels"),
    ],
)
def test_mistakes_in_such_a_case(change, cause):
    with pytest.raises(ValueError, match=cause):
        case_from_json(LEGACY | change, Catalogue().get, Path())


@pytest.mark.parametrize(
    ("given", "attrs"),
    [
        ({"op_version": 0, "attrs": {"fast": True}}, {"by": 0, "scale": 1}),
        ({"op_version": 1, "attrs": {"by": 3}}, {"by": 3, "scale": 1}),
        ({"op_version": 2, "attrs": {"by": 3}}, {"by": 3}),
        ({}, {"by": 0}),
    ],
)
def test_a_case_from_before_a_checkpoint_keeps_its_meaning(write, given, attrs):
    find = Catalogue([write("specs/shift.yaml", VERSIONED).parent]).get
    spec, case = case_from_json({"op": "shift", "inputs": {"x": tensor(1)}} | given, find, Path())
    assert case.attrs == attrs
    assert case_from_json(case_to_json(spec, case), find, Path())[1].attrs == attrs


def test_show_displays_it_all(cli):
    out = " ".join(cli("show", "elementwise_min").out.split())
    for words in (
        "X for x",
        "Scale_y added, default 1.0",
        "minimum_raw where axis != -1",
        "use_mkldnn",
        "offsets of x",
    ):
        assert words in out


BOTH = """
def minimum(x, y):
    return np.minimum(x, y)

def minimum_raw(x, y, axis, Scale_y):
    assert axis != -1
    rank = max(x.ndim, y.ndim)
    x, y = (v if v.ndim == rank else v.reshape(v.shape + (1,) * ({})) for v in (x, y))
    return np.minimum(x, y) * Scale_y
"""


def test_an_attribute_selects_the_kernel(check):
    right = check(BOTH.format("rank - axis - v.ndim"), "minimum")
    assert (right.status, right.notes) == ("pass", [])
    wrong = check(BOTH.format("0"), "minimum")
    assert wrong.status == "fail"
    assert all("axis" in finding.condition for finding in wrong.findings)


def test_paddle_drops_lod_in_its_legacy_add(kernel_for):
    findings = result_of(kernel_for("paddle"), Catalogue().get("subtract"), "forward", "float64").findings
    assert [f.condition for f in findings if f.kind == "lod"] == ["axis is not -1 and x has LoD"]


def test_lod_is_judged_against_the_input_that_the_spec_names(kernel_for, write):
    spec = "- op: minimum\n  args: (Tensor x, Tensor y)\n  output: Tensor(out)\n  dtypes: float32\n  shape: x\n"
    spec += "  elementwise: true\n  reference: elementwise.minimum\n  accuracy: exact\n  lod: y"
    wrong = Catalogue([write("specs/minimum.yaml", spec).parent]).get("minimum")
    assert {f.kind for f in result_of(kernel_for("paddle"), wrong, "forward", "float32").findings} == {"lod"}
