"""The gate from `init` on: known failures, lost coverage, regression cases and shards."""

import json

import pytest
from projects import CONFIG, DROPS_NAN, RIGHT, commit, entries, new_findings, rules

from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.tools.gate.known import read_entries
from opcheck.tools.gate.recording import rewrite

NAN_CASE = {
    "op": "minimum",
    "inputs": {name: {"dtype": "float32", "shape": [1], "values": [v]} for name, v in (("x", "nan"), ("y", 1))},
}


@pytest.fixture
def gate(cli, write):
    write("opcheck.toml", CONFIG)

    def run(source, *flags):
        write("kernels.py", source)
        return cli("gate", "--json", "-", "--jobs", 1, *flags)

    return run


def entry(backend="kernels.py", case=NAN_CASE, **changes):
    keys = {"op": '"minimum"', "check": '"forward"', "dtype": '"float32"', "kind": '"special"', "subjects": '["out"]'}
    keys |= {"when": '[{test = "nan", of = ["x", "y"]}]', "reason": '"drops NaN"', "case": f"'{json.dumps(case)}'"}
    lines = (f"{key} = {value}\n" for key, value in (keys | changes).items() if value)
    return f'[[known]]\nbackend = "{backend}"\n{"".join(lines)}'


def test_the_whole_story(cli, tmp_path):
    def gate(*flags):
        return cli("gate", "--json", "-", "--cases", 40, *flags)

    assert cli("init").code == 0
    commit(tmp_path)
    kernels, known = tmp_path / "kernels.py", tmp_path / "opcheck-known.toml"
    right = kernels.read_text()
    assert cli("gate").code == 0

    kernels.write_text(right.replace("np.minimum(x, y)", "np.fmin(x, y)"))
    red = gate("--changed", "HEAD")
    assert (red.code, set(new_findings(red))) == (1, {("special", "x or y is NaN")})

    assert gate("--update-known", "--reason", "fmin drops NaN").code == 0
    known.write_text("# Ask the kernel team.\n" + known.read_text())
    commit(tmp_path)
    green = gate("--seed", 7)
    assert (green.code, {finding["known"] for finding in green.findings}) == (0, {"fmin drops NaN"})
    assert [r["dtype"] for r in green.results if r["status"] == "known"] == ["float32", "float64"]

    kernels.write_text(right.replace("np.minimum(x, y)", "np.fmin(x, np.where(y == np.inf, 1, y))"))
    red = gate("--dtype", "float32")
    assert (red.code, rules(red)) == (1, [])
    assert new_findings(red)
    assert all("infinite" in condition for _, condition in new_findings(red))

    kernels.write_text(right)
    stale = gate()
    assert (stale.code, rules(stale), stale.findings) == (1, ["stale-entry"] * 2, [])
    assert known.read_text().splitlines()[stale.report["lint"][0]["line"] - 1] == "[[known]]"

    assert gate("--update-known").code == 0
    assert entries(tmp_path) == []
    assert known.read_text().startswith("# Ask the kernel team.\n")
    assert gate().code == 0


def test_init_leaves_what_exists(cli, write, tmp_path):
    own = [write(name, "# mine\n") for name in ("kernels.py", "specs/api.yaml", "pyproject.toml", ".gitignore")]
    assert cli("init").code == 0
    assert all(path.read_text().endswith("# mine\n") for path in own)
    assert cli("gate", "--cases", 5).code == 0
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert "wrote" not in cli("init").out
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.long
def test_another_kind_inside_a_recorded_condition_is_new(gate, write):
    write("opcheck-known.toml", entry())
    raises = "def minimum(x, y):\n    if np.isnan(y).any():\n        raise {}\n    return np.fmin(x, y)\n"
    assert new_findings(gate(raises.format("KeyError"))) == [("raises", "y is NaN")]
    assert gate(raises.format("KeyError"), "--update-known").code == 0
    assert new_findings(gate(raises.format("IndexError"))) == [("raises", "y is NaN")]


def test_an_entry_for_any_input_is_tied_to_its_wrong_answer(gate, tmp_path):
    wrong = "def minimum(x, y):\n    return np.minimum(x, y) * 0 + {}\n"
    assert gate(wrong.format(77), "--update-known", "--cases", 20).code == 0
    assert entries(tmp_path)[0]["when"] == []
    other = gate(wrong.format(78), "--cases", 20)
    assert (other.code, rules(other)[0], new_findings(other)[0]) == (1, "stale-entry", ("value", None))


@pytest.mark.long
def test_an_entry_without_a_condition_covers_only_what_is_as_elusive(gate, tmp_path):
    flaky = """
        calls = []
        def minimum(x, y):
            calls.append(1)
            return np.{}(x, y) if len(calls) % 7 else np.maximum(x, y)
    """
    assert gate(flaky.format("minimum"), "--update-known").code == 0
    assert {one["when"] for one in entries(tmp_path)} == {"unestablished"}
    assert gate(flaky.format("minimum")).code == 0
    assert gate(DROPS_NAN).findings[0]["known"] is None


def test_a_recorded_hang_is_waited_for_once(gate, write, tmp_path):
    write("opcheck-known.toml", entry(kind='"timeout"', subjects=None))
    hangs = """
        import time
        def minimum(x, y):
            if np.isnan(x).any() or np.isnan(y).any():
                print("hang", file=open("hangs", "a"), flush=True)
                time.sleep(100)
            return np.minimum(x, y)
    """
    run = gate(hangs, "--timeout", 1)
    assert (run.code, run.results[0]["status"], (tmp_path / "hangs").read_text()) == (0, "known", "hang\n")
    assert run.results[0]["cases"] > 100


def test_more_faults_than_one_result_shows_are_all_recorded(gate, tmp_path):
    many = """
        def minimum(x, y):
            for number, trigger in enumerate((np.isnan(x), np.isnan(y), np.isinf(x), np.isinf(y), x == 0, y == 0)):
                if trigger.any():
                    raise type(f"Error{number}", (Exception,), {})
            return np.minimum(x, y)
    """
    assert gate(many, "--update-known").code == 0
    assert len({one["subjects"][0] for one in entries(tmp_path)}) == 6


@pytest.mark.parametrize("mark", ["cpu-dependent", "intermittent"])
def test_a_marked_entry_is_never_stale(gate, write, mark):
    write("opcheck-known.toml", entry(**{mark: "true"}))
    run = gate(RIGHT, "--cases", 5)
    assert (run.code, run.results[0]["status"]) == (0, "pass")


def test_lost_coverage_fails_until_it_is_recorded(gate, write):
    write("opcheck.toml", CONFIG.replace('["minimum"]', '["m*imum"]').replace('"float32"', '"float32", "int32"'))
    assert gate(RIGHT + "maximum = np.maximum\n", "--update-known", "--cases", 9).code == 0
    less = RIGHT.replace("    return", "    if x.dtype == np.int32:\n        raise NotImplementedError\n    return")
    run = gate(less, "--cases", 9)
    lost = [finding["message"].partition(" was")[0] for finding in run.report["lint"]]
    assert (run.code, lost) == (1, ["maximum forward int32, float32", "minimum forward int32"])
    assert gate(less, "minimum", "--dtype", "float32", "--cases", 9).code == 0
    assert gate(less, "--update-known", "--cases", 9).code == 0
    assert gate(less, "--cases", 9).code == 0


def test_a_pinned_op_that_the_file_lacks_is_no_pass(gate, write):
    write("opcheck.toml", CONFIG.replace('"minimum"', '"minimum", "maximum"'))
    run = gate(RIGHT, "--cases", 5)
    assert (run.code, run.report["unchecked"]) == (5, ["maximum"])


@pytest.mark.parametrize("dtype", ["float32", "int32"])
def test_regression_cases_are_replayed_whatever_is_selected(gate, write, dtype):
    write("regressions/old bug/nan.json", json.dumps(NAN_CASE))
    run = gate(DROPS_NAN, "--cases", 1, "--dtype", dtype)
    assert run.code == 1
    assert "the regression case regressions/old bug/nan.json fails" in run.results[-1]["notes"]


def test_shards_of_a_gate_merge(gate, cli, write):
    write("opcheck.toml", CONFIG.replace('"float32"', '"float32", "int32"').replace('"]', '", "numpy"]', 1))
    write("opcheck-known.toml", entry())
    for shard in (1, 2):
        write(f"{shard}.json", gate(DROPS_NAN, "--shard", f"{shard}/2").out)
    merged = cli("report", "1.json", "2.json", "--json", "-")
    assert (merged.code, sorted(r["status"] for r in merged.results)) == (0, ["known", "pass", "pass", "pass"])
    assert gate(DROPS_NAN, "--shard", "1/2", "--update-known").is_misuse("--shard")


def test_without_a_config_numpy_is_gated_and_a_suite_is_linted(cli, write):
    write("suite/specs/custom/twice.yaml", TWICE)
    write("suite/reference/twice.py", "def twice(x):\n    raise KeyError\n")
    run = cli("gate", "stanh", "--dtype", "float32", "--cases", 5, "--specs", "suite", "--json", "-")
    assert {(r["backend"]["name"], r["check"]) for r in run.results} == {
        ("numpy", c) for c in ("forward", "grad", "shape")
    }
    assert (run.code, set(rules(run))) == (1, {"reference-raises"})


TWICE = """
- op: twice
  doc: Twice x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float32]
  shape: x
  reference: twice.twice
"""


@pytest.mark.parametrize(
    ("keys", "holds"),
    [
        ({"version": '">=2.13,<2.14"'}, True),
        ({"version": '"2.13.0"'}, True),
        ({"version": '"<2.13"'}, False),
        ({"device": '"cuda"'}, True),
        ({"device": '"cuda:0"'}, False),
        ({"cpu": '["avx2", "NEON"]'}, False),
        ({"cpu": '["!VSX"]'}, True),
    ],
)
def test_where_an_entry_holds(write, keys, holds):
    (one,) = read_entries(write("known.toml", entry("torch", **keys)))
    assert one.holds_for("torch", BackendInfo("torch", "2.13.0+cu130", "cuda:1")) is holds


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2\nnovel = 1", "known-failure format 2"),
        (entry(reason=None), ":1: 'reason' is missing"),
        (entry() + entry(kind='"valeu"'), ":11: kind: unknown kind 'valeu'; did you mean 'value'"),
        (entry(version='">=1"'), "checksum"),
        (entry("torch", version='"newer"'), "no range of versions"),
        (entry(when='[{test = "nann"}]'), "did you mean 'nan'"),
        (entry(cpu='"AVX3"'), "unknown CPU feature"),
        (entry().replace("'{", "'{{"), "not valid JSON"),
    ],
    ids=range(8),
)
def test_a_mistake_in_an_entry_is_named(write, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_entries(write("known.toml", text))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_removing_an_entry_keeps_the_comments_of_the_others(tmp_path, encoding, newline):
    first, second, third = (f"# about {n}\n" + entry(reason=f'"é{n}"  # beside {n}', dtype='"FP32"') for n in range(3))
    path = tmp_path / "known.toml"
    path.write_text(f"# top\nformat = 1\n\n{first}\n{second}\n{third}# end\n", encoding, newline=newline)
    found = read_entries(path)
    rewrite(path, found, [found[1]], [], "")
    assert path.read_bytes().decode() == f"# top\nformat = 1\n\n{first}\n{third}# end\n".replace("\n", newline)
