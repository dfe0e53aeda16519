"""`opcheck candidates`, `opcheck.Verifier`, and `reference=` in the Python API."""

import json
import subprocess

import numpy as np
import pytest
from conftest import OPCHECK

import opcheck

REFERENCE = "def f(x): return x.sum(1)\ndef get_inputs(): return [np.random.randn(16, 1024).astype('f')]"
CANDIDATES = {
    "right": ("def f(x): return x[:, ::-1].sum(1)", "pass"),
    "plain": ("def f(x): return x.mean(1)", "fail"),
    "tail": ("def f(x): return x[:, :2048].sum(1)", "fail"),
    "syntax": ("def f(x) return", "broken"),
    "nameless": ("x = 1", "broken"),
    "dies loading": ("import os\nos.abort()", "broken"),
    "hangs loading": ("while True: pass", "broken"),
    "crashes": ("import os\ndef f(x): os.kill(os.getpid(), 11)", "fail"),
    "hangs": ("def f(x):\n    while True: pass", "fail"),
    "prints": ("print('{')\ndef f(x):\n    print('}')\n    return x.sum(1)", "pass"),
    "patches numpy": ("np.add = np.subtract\ndef f(x): return x.sum(1)", "pass"),
    "uses the patch": ("def f(x): return np.add.reduce(x, 1)", "pass"),
    "picky": ("def f(x):\n    assert abs(x).max() < 9\n    return x.sum(1)", "inconclusive"),
}


@pytest.fixture
def files(write):
    write("ref.py", REFERENCE)
    return {name: write(f"{name}.py", source) for name, (source, _) in CANDIDATES.items()}


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_candidate_costs_one_line_and_leaves_the_next_alone(cli, files, jobs):
    run = cli("candidates", "--reference", "ref.py", "--timeout", 0.3, "--jobs", jobs, *files.values(), "missing.py")
    expected = [(str(files[name]), status) for name, (_, status) in CANDIDATES.items()] + [("missing.py", "broken")]
    assert [(line["candidate"], line["status"]) for line in run.lines] == expected
    assert run.code == 1
    assert all({"format", "cases", "seconds", "findings"} <= line.keys() for line in run.lines)
    assert all(line["findings"] for line in run.lines if line["status"] in ("fail", "broken"))
    assert max(map(len, run.out.splitlines())) < 1500


def test_the_cases_that_have_caught_most_come_first_and_a_finding_replays(cli, files):
    first, second = cli("candidates", "--jobs", 1, "--reference", "ref.py", "tail.py", "tail.py").lines
    assert second["cases"] == 2 < first["cases"]
    (finding,) = second["findings"]
    assert "x.shape[1] is 2049 or more" in finding["condition"]
    assert cli("replay", finding["file"], "--reference", "ref.py", "--backend", "tail.py").code == 1


def test_standard_input_is_answered_line_by_line(files, write, tmp_path):
    command = [OPCHECK, "candidates", "--reference", "ref.py", "-"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for typed, name in ((b"\xef\xbb\xbfnext.py\r\n", "plain"), (b"\n next.py \n", "right")):
            write("next.py", CANDIDATES[name][0])
            process.stdin.write(typed)
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["status"] == CANDIDATES[name][1]
    assert process.returncode == 1


def test_shards_share_the_candidates(cli, files):
    names = ("right.py", "prints.py", "plain.py")
    runs = [cli("candidates", "--reference", "ref.py", "--shard", part, *names) for part in ("1/2", "2/2", "4/4")]
    assert [[line["candidate"] for line in run.lines] for run in runs] == [["right.py", "plain.py"], ["prints.py"], []]
    assert [run.code for run in runs] == [1, 0, 0]


def test_grad_checks_the_backward_too(cli, write):
    write("ref.py", "import torch\ndef f(x): return x.tanh()\ninputs = [torch.randn(4, 5)]")
    write("detached.py", "def f(x): return x.tanh().detach() + (x - x.detach()).nan_to_num() * 0")
    run = cli("candidates", "--grad", "--cases", 4, "--jobs", 1, "--reference", "ref.py", "ref.py", "detached.py")
    assert [(line["status"], line["cases"]) for line in run.lines] == [("pass", 8), ("fail", 5)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("right.py",), "give --reference"),
        (("--reference", "syntax.py", "right.py"), "syntax.py:2"),
        (("--reference", "ref.py", "right.py", "-"), "no other file"),
        (("--reference", "ref.py", "--dtype", "int8", "right.py"), "can be checked in"),
        (("--reference", "ref.py", "--import", "nowhere", "right.py"), "nowhere"),
    ],
)
def test_a_mistake_of_the_reference_or_the_flags_is_misuse(cli, files, words, message):
    assert cli("candidates", *words).is_misuse(message)


def test_the_verifier(files, tmp_path):
    with opcheck.Verifier(tmp_path / "ref.py") as verifier:
        lines = [verifier.check(files[name]) for name in ("crashes", "syntax", "right")]
    assert [line["status"] for line in lines] == [line.status for line in lines] == ["fail", "broken", "pass"]
    assert json.loads(json.dumps(lines[0]))["findings"][0]["kind"] == "crash"
    with pytest.raises(opcheck.UsageError, match="closed"):
        verifier.check(files["right"])
    with pytest.raises(opcheck.UsageError, match="no such file"):
        opcheck.Verifier(tmp_path / "missing.py")


def test_check_takes_a_reference(files, tmp_path):
    assert opcheck.check("f", lambda x: x[:, ::-1].sum(1), reference=tmp_path / "ref.py").results[0].cases > 50
    opcheck.check(lambda x: x[:, :2048].sum(1), reference=tmp_path / "ref.py", fixed_shapes=True)
    with pytest.raises(opcheck.CheckFailed, match="2049 or more"):
        opcheck.check(lambda x: x[:, :2048].sum(1), reference=lambda x: x.sum(1), inputs=[np.ones((3, 5), "f")])
    with pytest.raises(opcheck.UsageError, match="goes with `reference`"):
        opcheck.check("relu", abs, hold="x")


def test_gradcheck_takes_a_reference():
    given = {"reference": lambda x: np.sin(x), "inputs": [np.ones(5)], "cases": 10}
    opcheck.gradcheck(lambda x: np.sin(x), lambda x, out_grad: out_grad * np.cos(x), **given)
    with pytest.raises(opcheck.CheckFailed, match="x_grad"):
        opcheck.gradcheck(lambda x: np.sin(x), lambda x, out_grad: out_grad * np.cos(x) * 1.01, **given)
