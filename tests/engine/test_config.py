"""A project's config: where it is found, what it sets, and that flags win."""

import json
import shlex
import subprocess
import sys

import pytest
from click.shell_completion import ShellComplete
from conftest import OPCHECK
from projects import CONFIG, DROPS_NAN, RIGHT

from opcheck.cases.files import load_case
from opcheck.cli import cli as commands
from opcheck.core.errors import UsageError
from opcheck.engine.config import find_config
from opcheck.engine.config.reading import read_config
from opcheck.spec.catalogue import Catalogue

SLOPPY = """
def stanh(x):
    return 1.7159 * np.tanh(0.67 * x) * np.float32(1 + 1e-4)

def stanh_grad(x, out_grad):
    return out_grad * 1.7159 * 0.67 * (1 - np.tanh(0.67 * x) ** 2) * np.float32(1 + 1e-4)

def minimum(x, y):
    return np.nextafter(np.minimum(x, y), np.float32(np.inf))
"""


def test_the_nearest_config_is_found_and_paths_are_its_own(write, tmp_path):
    write("my projéct/pyproject.toml", "[tool.opcheck]\nseed = 3" + CONFIG)
    write("my projéct/kernels.py", DROPS_NAN)
    inner = write("my projéct/inner/pyproject.toml", "[project]\ndependencies = ['opcheck']\n").parent

    def opcheck(*words):
        return subprocess.run([OPCHECK, *words], cwd=inner, capture_output=True, text=True)

    report = json.loads(opcheck("run", "--json", "-").stdout)
    assert (report["seed"], [(r["dtype"], r["status"]) for r in report["results"]]) == (3, [("float32", "fail")])
    assert opcheck("gate", "--update-known").returncode == 0
    assert 'backend = "kernels.py"' in (inner.parent / "opcheck-known.toml").read_text()
    write("my projéct/opcheck.toml", "")
    with pytest.raises(UsageError, match="keep one"):
        find_config(inner)


def test_flags_win(cli, write):
    write("opcheck.toml", "seed = 3\ncases = 7\nstrict = true\norder = 2" + CONFIG)
    flags = ("--backend", "numpy", "--seed", 0, "--dtype", "float64", "--no-strict", "--json", "-")
    run = cli("gradcheck", "stanh", *flags)
    assert (run.report["seed"], run.report["strict"]) == (0, False)
    assert [(r["check"], r["dtype"], r["cases"]) for r in run.results] == [(c, "float64", 7) for c in ("grad", "grad2")]
    assert cli("run", "--no-config").is_misuse("name at least one op")


def test_limits_win_over_the_files_and_replay_keeps_them(cli, write):
    write("kernels.py", "import opcheck\n@opcheck.kernel(finite=True)\n" + DROPS_NAN)
    write(
        "ci/other.toml", CONFIG.replace("kernels", "../kernels") + '[kernels."min*"]\ntrusts-kernel = false\nranks = 1'
    )
    assert cli("run", "minimum", "--backend", "kernels.py", "--dtype", "float32").code == 0
    run = cli("run", "--config", "ci/other.toml")
    assert (run.code, "checked within ranks = [1]\n" in run.out) == (1, True)
    assert cli(*shlex.split(run.out.partition("replay: opcheck")[2].splitlines()[0])).code == 1


def test_a_budget_override_is_shown_and_leaves_exact_ops_exact(cli, write):
    write("kernels.py", SLOPPY)
    write(
        "opcheck.toml",
        """
        backends = ["kernels.py"]
        dtypes = "float32"
        cases = 20
        [[budgets]]
        check = ["forward", "grad"]
        multiple = 1e3
        reason = "a fast tanh"
        """,
    )
    run = cli("gate", "--check", "forward,grad", "--json", "-")
    statuses = {(r["op"], r["check"]): r["status"] for r in run.results if r["cases"]}
    assert statuses == {("minimum", "forward"): "fail", ("stanh", "forward"): "pass", ("stanh", "grad"): "pass"}
    assert "times 1000: a fast tanh" in run.err
    assert cli("run", "stanh", "--no-config", "--backend", "kernels.py", "--dtype", "float32", "--cases", 20).code == 1


def test_the_other_commands_see_the_configs_suites(cli, write, tmp_path, monkeypatch):
    (tmp_path / "suite").mkdir()
    write("opcheck.toml", 'suites = ["suite"]')
    assert "--specs" not in cli("new", "my_op").out
    assert "my_op" in cli("list").out
    assert cli("shape", "my_op", "x=N,3").out == "out: [N, 3]\n"
    assert cli("lint", "--json", "-").report["coverage"]["specs"] == 1
    monkeypatch.chdir(tmp_path)

    def completions(words, start):
        return [item.value for item in ShellComplete(commands, {}, "opcheck", "").get_completions(words, start)]

    assert completions([], "ga") == ["gate"]
    assert completions(["show"], "my_") == completions(["run", "add"], "my_") == ["my_op"]
    assert completions(["run", "--no-config"], "my_") == []
    shell = cli(_OPCHECK_COMPLETE="bash_complete", COMP_WORDS="opcheck gate my", COMP_CWORD="2")
    assert shell.out == "plain,my_op\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 2\nnovel = 1", "config format 2"),
        ("dtype = ['float32']", "unknown key 'dtype'; did you mean 'dtypes'"),
        ("backends = [{name = 'torch', devise = 'cuda'}]", "backends: unknown key 'devise'; did you mean 'device'"),
        ("backends = ['torch', 'torch']", "given twice"),
        ("ops = []", "name at least one"),
        ("cases = true", "cases: expected a whole number"),
        ("timeout = nan", "timeout: expected a number"),
        ("suites = ['nowhere']", "no such folder"),
        ("[[budgets]]\nmultiple = 2", "'reason' is missing"),
        ("[kernels.add]\ncontigous = true", "kernels: add: unknown key 'contigous'"),
        ("[kernels.minimun]\nfinite = true", "did you mean 'minimum'"),
        ("seed = 1\nseed 2", "opcheck.toml:2: not valid TOML"),
        ("a = " + "[" * 70 + "]" * 70, "nested more than 64"),
        ("a = " + "[" * 9000, "nested more than 64"),
        ("#" * (2**23 + 1), "larger than 8 MiB"),
    ],
    ids=range(15),
)
def test_a_mistake_is_named(write, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_config(write("opcheck.toml", text)).check_ops(Catalogue())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_config_as_windows_saves_it(tmp_path, encoding):
    text = '[tool.opcheck] # é\ndtypes = ["Half", "BF16"]\ntimeout = 1e-5\n'
    (tmp_path / "pyproject.toml").write_text(text, encoding, newline="\r\n")
    (target,) = read_config(find_config(tmp_path)).backends
    assert (target.dtypes, target.timeout) == (("float16", "bfloat16"), 1e-5)


def test_a_small_case_file_cannot_ask_for_all_memory(write):
    large = {"dtype": "float64", "shape": [2**27], "values": [1]}
    case = {"op": "minimum", "inputs": {"x": large, "y": large}}
    with pytest.raises(UsageError, match="elements in all"):
        load_case(write("case.json", json.dumps(case | {"after": [case] * 9})), Catalogue().get)


def test_a_run_without_a_config_imports_nothing_of_the_gate(write, tmp_path):
    write("kernels.py", RIGHT)
    command = [sys.executable, "-X", "importtime", "-m", "opcheck", "run", "minimum", "--cases", "1"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert [name for name in ("toml", "config.reading", "opcheck.tools.gate", "cloudpickle") if name in imports] == []
