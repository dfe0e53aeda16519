"""A run that has not shown a kernel to be right does not end in 0."""

import json
import subprocess

import pytest
from conftest import OPCHECK
from projects import DROPS_NAN, RIGHT, commit

ONE_DTYPE = ("--dtype", "float32", "--jobs", 1)


@pytest.mark.parametrize("order", [("bad.py", "good.py"), ("good.py", "bad.py")])
def test_every_backend_that_is_named_is_run(cli, write, order):
    write("bad.py", DROPS_NAN), write("good.py", RIGHT)
    run = cli("run", "minimum", *(word for name in order for word in ("--backend", name)), *ONE_DTYPE, "--json", "-")
    assert run.code == 1
    assert {r["backend"]["name"]: r["status"] for r in run.results} == {"bad.py": "fail", "good.py": "pass"}


@pytest.mark.parametrize("command", [("gate",), ("run", "--all")])
def test_a_backend_that_checks_nothing_beside_one_that_does(cli, write, command):
    write("empty.py", ""), write("good.py", RIGHT)
    write("opcheck.toml", 'backends = ["good.py", "empty.py"]')
    run = cli(*command, *ONE_DTYPE, "--json", "-")
    assert (run.code, run.report["idle"]) == (5, ["empty.py"])
    assert "nothing was checked on empty.py" in run.err
    assert cli("run", "minimum", *ONE_DTYPE).code == 0


def accepting(condition, result="np.minimum(x, y)"):
    return f"def minimum(x, y):\n    if not ({condition}):\n        raise NotImplementedError\n    return {result}"


def test_an_inconclusive_result_alone_is_not_a_pass(cli, write):
    run = cli("run", "minimum", "--backend", write("k.py", accepting("x.size > 4000")), *ONE_DTYPE, "--json", "-")
    assert (run.code, run.results[0]["status"]) == (5, "inconclusive")
    assert "NOT CHECKED" in run.err


def test_a_kernel_that_declines_most_cases_gets_more_of_those_that_it_accepts(check):
    result = check(accepting("x.ndim >= 3", "np.fmin(x, y)"), "minimum")
    assert [(finding.kind, finding.grade) for finding in result.findings][:1] == [("special", "fail")]


@pytest.mark.parametrize(
    "limits", ["min_length=9, max_length=3", "max_length=7, multiple_of=8", "min_length={-1: 9}, max_length=3"]
)
def test_contradictory_limits_are_misuse(cli, write, limits):
    kernels = write("k.py", f"import opcheck\n@opcheck.kernel({limits})\n{RIGHT}")
    assert cli("run", "minimum", "--backend", kernels).is_misuse("no length")


def test_a_library_that_git_ignores_may_have_been_rebuilt(cli, write, tmp_path):
    write("k.py", DROPS_NAN), write(".gitignore", "*.so\n.opcheck\n__pycache__")
    write("opcheck.toml", 'backends = ["k.py"]\ndtypes = ["float32"]')
    commit(tmp_path)
    write("env/lib/site-packages/other.so", "")
    assert cli("gate", "--changed", "HEAD").code == 0
    write("build/kernels.so", "")
    run = cli("gate", "--changed", "HEAD", "--json", "-")
    assert run.code == 1
    assert "build/kernels.so may have been rebuilt" in run.report["notes"][0]


def test_all_says_what_it_passes_over(cli, write):
    source = """
        from numpy import tanh

        def pad(values, left, right):
            return np.concatenate([np.zeros(left), values, np.zeros(right)])

        def sigmoid(x):
            return np.exp(-np.logaddexp(0, -x.astype(float))).astype(x.dtype)

        def relu(x):
            return np.maximum(x, 0)

        def relu_backward(x, out_grad):
            return out_grad * (x > 0) + sigmoid(pad(x, 0, 0)) * 0
    """
    run = cli("run", "--all", "--backend", write("k.py", source), *ONE_DTYPE, "--json", "-")
    notes = " | ".join(run.report["notes"])
    assert (run.code, {result["op"] for result in run.results}) == (0, {"relu", "sigmoid"})
    assert "only imported, so not checked: tanh" in notes
    assert "relu_backward is not checked: no op has that name; did you mean relu_grad?" in notes
    assert "pad is taken for a helper" in notes
    assert "other functions call them too: sigmoid" in notes


@pytest.mark.parametrize("length", ["9**9**9", "[1]*10**10", "N**99999999", "len(range(10**12))"])
def test_a_huge_expression_is_refused(cli, write, length):
    assert cli("shape", "relu", f"x={length}").is_misuse("limit")
    rule = length.replace("N", "x[0]")
    write("specs/big.yaml", f"- {{op: big, args: (Tensor x), output: Tensor(out), shape: '[{rule}]'}}")
    assert cli("shape", "big", "x=3", "--specs", "specs").is_misuse("big.yaml:1", "limit")


def test_nested_loops_share_their_limit(cli, write):
    rule = "[sum(sum(1 for i in range(99999)) for j in range(99999))]"
    write("specs/big.yaml", f"- {{op: big, args: (Tensor x), output: Tensor(out), shape: '{rule}'}}")
    assert cli("shape", "big", "x=3", "--specs", "specs").is_misuse("limit")


def test_small_inputs_cannot_ask_for_a_huge_output(cli, write):
    shapes = {"x": [100000, 1], "y": [1, 100000]}
    inputs = {name: {"dtype": "float32", "shape": shape, "values": [1]} for name, shape in shapes.items()}
    assert cli("replay", write("case.json", json.dumps({"op": "add", "inputs": inputs}))).is_misuse("limit")
    assert cli("run", "add", "--shape", "x=100000,1", "--shape", "y=1,100000").is_misuse("limit")


def test_two_updates_at_once_lose_nothing(write, tmp_path):
    write("k.py", "minimum = np.fmin\nmaximum = np.fmax")
    write("opcheck.toml", 'backends = ["k.py"]\ndtypes = ["float32"]\ncases = 20')
    both = [subprocess.Popen([OPCHECK, "gate", op, "--update-known"], cwd=tmp_path) for op in ("minimum", "maximum")]
    assert [process.wait() for process in both] == [0, 0]
    for name in ("opcheck-coverage.toml", "opcheck-known.toml"):
        assert [op in (tmp_path / name).read_text() for op in ("minimum", "maximum")] == [True, True]


def test_a_replay_command_works_from_a_folder_that_looks_like_a_flag(cli, write):
    run = cli("run", "minimum", "--backend", write("k.py", DROPS_NAN), *ONE_DTYPE, "--out-dir=-o")
    (command,) = (line.split()[2:] for line in run.out.splitlines() if "replay: " in line)
    assert cli(*command).code == 1


def test_a_job_summary_is_added_to_and_another_file_replaced(cli, write):
    summary, other = write("summary", "earlier\n"), write("other", "earlier\n")
    for path in (summary, other):
        cli("run", "minimum", *ONE_DTYPE, "--cases", 1, "--markdown", path, GITHUB_STEP_SUMMARY=str(summary))
    assert [path.read_text().split()[:2] for path in (summary, other)] == [["earlier", "##"], ["##", "opcheck:"]]
