"""`--budget` draws new cases after the ordinary run."""

import json
import os
import pickle
import signal
import subprocess
import time

import pytest
from conftest import OPCHECK

from opcheck.backends.choice import BackendChoice
from opcheck.engine.kernel import Kernel
from opcheck.engine.turns import Turn, take_turn
from opcheck.engine.unit import Settings, Unit
from opcheck.judge.diagnosis.trial import fingerprint
from opcheck.spec.catalogue import Catalogue

# The first case of an ordinary run is a matrix, so with `--cases 1` only the budget can find this.
WRONG_ON_VECTORS = "def tanh(x): return np.tanh(x) + (x.ndim == 1)"
TANH = ("tanh", "--dtype", "float32", "--jobs", 1)


@pytest.fixture
def turns(write):
    """The state after the ordinary run and after each turn, as it would cross between workers."""
    kernels = []

    def take(source, op, count, check="forward", seconds=0.05):
        kernels.append(kernel := Kernel(BackendChoice(str(write("kernel.py", source))), 10))
        unit, state = Unit(Catalogue().get(op), check, "float32"), None
        for number in range(count + 1):
            state = take_turn(Turn(unit, state, number, seconds), kernel, Settings())
            assert state.result.error is None
            yield pickle.loads(pickle.dumps(state)), kernel
            state = pickle.loads(pickle.dumps(state))

    yield take
    for kernel in kernels:
        kernel.close()


def test_turns_draw_other_cases_than_the_ordinary_run_and_each_other(turns):
    seen = set()
    for _, kernel in turns("tanh = np.tanh", "tanh", 3):
        marks = [fingerprint(case) for case in kernel.history.cases() if case.size > 3]
        assert len(set(marks) - seen) >= 0.9 * len(marks)
        seen.update(marks)


@pytest.mark.parametrize(
    "source",
    [
        "minimum = np.fmin",
        "import os\ndef minimum(x, y): return os.abort() if np.isnan(x).any() else np.minimum(x, y)",
    ],
)
def test_a_cause_is_diagnosed_once(turns, source):
    first, *_, last = (state for state, _ in turns(source, "minimum", 4))
    assert last.result.status == "fail"
    assert last.result.findings == first.result.findings
    assert last.known_causes.diagnoses == first.known_causes.diagnoses
    assert last.result.cases == first.result.cases + last.result.extra_cases > first.result.cases


@pytest.mark.parametrize("command", ["run", "gradcheck"])
def test_every_result_gets_more_cases(cli, command):
    arguments = command, "minimum", "tanh", "--dtype", "float32", "--cases", 3, "--json", "-"
    ordinary, run = cli(*arguments), cli(*arguments, "--budget", "4s")
    assert run.code == 0
    assert [r["cases"] - r["extra_cases"] for r in run.results] == [r["cases"] for r in ordinary.results]
    assert all(result["extra_cases"] for result in run.results)
    assert f"bought {sum(result['extra_cases'] for result in run.results):,} more cases" in run.report["notes"][-1]


def test_a_late_failure_stops_the_run_and_replays(cli, write):
    arguments = *TANH, "--backend", write("k.py", WRONG_ON_VECTORS), "--cases", 1
    assert cli("run", *arguments).code == 0
    run = cli("run", *arguments, "--budget", "1h30m", "--fail-fast", "--json", "-")
    (finding,) = run.findings
    assert run.code == 1
    assert "and 1 more finding" in run.report["notes"][-1]
    assert cli("replay", finding["file"], "--backend", "k.py").code == 1


def test_the_ordinary_run_is_never_cut_short(cli):
    run = cli("run", *TANH, "--budget", "0.001s", "--json", "-")
    assert run.results[0]["cases"] == cli("run", *TANH, "--json", "-").results[0]["cases"]
    assert run.report["notes"] == ["--budget bought no more cases on numpy: the ordinary run took all of it"]


def test_no_time_is_waited_out_where_nothing_can_be_drawn(cli, write):
    run = cli("gradcheck", *TANH, "--backend", write("k.py", "tanh = np.tanh"), "--budget", "2h", "--json", "-")
    assert [result["status"] for result in run.results] == ["unsupported"]


def test_ctrl_c_keeps_what_was_found(tmp_path, write):
    # Turns alternate, so by the time that exp gets its second one, tanh's first has come back.
    source = f"""
    import os
    {WRONG_ON_VECTORS}
    calls = []
    def exp(x):
        if not calls:
            with open("turns", "a") as file:
                file.write("." * os.path.exists("found"))
        calls.append(None)
        return np.exp(x)
    _tanh = tanh
    def tanh(x):
        if x.ndim == 1:
            open("found", "w").close()
        return _tanh(x)
    """
    arguments = "run", "exp", *TANH, "--backend", write("k.py", source), "--cases", 1, "--budget", "1h", "--json", "-"
    with subprocess.Popen([OPCHECK, *map(str, arguments)], cwd=tmp_path, stdout=subprocess.PIPE) as process:
        while process.poll() is None and not ((tmp_path / "turns").exists() and os.path.getsize(tmp_path / "turns")):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.stdout.read())
    assert (process.returncode, report["runs"][0]["complete"]) == (130, True)
    assert all(result["extra_cases"] for result in report["results"])
    assert (tmp_path / report["results"][1]["findings"][0]["file"]).exists()


@pytest.mark.parametrize("text", ["10", "0s", "ten", "-5m", "30m1h", "1d", ""])
def test_a_bad_time_is_refused(cli, text):
    assert cli("run", "tanh", f"--budget={text}").is_misuse("--budget", "1h30m")


def test_a_cluster_is_refused(cli):
    assert cli("run", "tanh", "--budget", "1s", "--scheduler", "unused").is_misuse("--scheduler", "--shard")
