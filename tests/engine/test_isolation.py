"""A kernel that dies, hangs or misbehaves costs one finding, and the run goes on."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from conftest import OPCHECK, check_backend

from opcheck.core import processes

TEMPLATE = """
import ctypes, os, signal, sys, time

def minimum(x, y):
    if np.isnan(x).any():
        {accident}
    return np.minimum(x, y)

def maximum(x, y):
    return np.maximum(x, y)
"""
ACCIDENTS = {
    "segfault": ("ctypes.string_at(0)", "crash", "SIGSEGV"),
    "failed check": (
        "os.write(2, b'F0102 18:59:08.1  2766 a.cc:5] Check failed: n\\n' + b'  @ 0x7f f()\\n' * 500); os.abort()",
        "crash",
        "SIGABRT (Aborted): a.cc:5] Check failed: n",
    ),
    "abort": ("os.write(2, b'bad block\\n'); os.abort()", "crash", "SIGABRT (Aborted): bad block"),
    "sys.exit": ("sys.exit(0)", "crash", "sys.exit(0)"),
    "os._exit": ("os._exit(0)", "crash", "exited with code 0"),
    "hang": ("time.sleep(1000)", "timeout", "time limit"),
    "flood": ("while True: print('x' * 10**5)", "timeout", "printed over"),
    "KeyboardInterrupt": ("raise KeyboardInterrupt", "raises", "KeyboardInterrupt"),
}


@pytest.mark.parametrize("name", ACCIDENTS)
@pytest.mark.one_in(2)
def test_an_accident_is_one_shrunk_finding_that_replays(cli, write, name):
    accident, kind, words = ACCIDENTS[name]
    flags = ("--backend", write("k.py", TEMPLATE.format(accident=accident)), "--timeout", 1, "--json", "-")
    run = cli("run", "--all", "--dtype", "float32,int32", *flags)
    assert run.code == 1
    assert [result["status"] for result in run.results].count("pass") == 3
    assert min(result["cases"] for result in run.results) > 100
    (finding,) = run.findings
    assert (finding["kind"], finding["condition"]) == (kind, "x is NaN")
    assert words in finding["message"]
    assert finding["case"]["inputs"]["x"] == {"dtype": "float32", "shape": [1], "values": ["nan"]}
    assert [again["kind"] for again in cli("replay", finding["file"], *flags).findings] == [kind]


def test_a_hang_that_ignores_the_alarm_is_stopped(check):
    source = "import signal, time\ndef fill(x):\n    signal.signal(signal.SIGALRM, signal.SIG_IGN)\n    time.sleep(99)"
    (finding,) = check(source, "fill", timeout=0.05, shrink=False).findings
    assert finding.kind == "timeout"


def test_a_slow_first_call_is_no_hang(check):
    source = """
        import functools, time
        warm_up = functools.cache(lambda: time.sleep(1.5))
        def minimum(x, y):
            warm_up()
            return np.minimum(x, y)
    """
    assert check(source, "minimum", timeout=1).status == "pass"


def test_a_fault_behind_a_crash_is_still_found(check):
    source = """
        import os
        def minimum(x, y):
            if np.isinf(x).any():
                os.abort()
            return np.fmin(x, y)
    """
    assert {(finding.kind, finding.condition) for finding in check(source, "minimum").findings} == {
        ("crash", "x is infinite"),
        ("special", "x or y is NaN"),
    }


def test_a_fault_behind_a_rightful_error_is_still_found(check):
    source = """
        def floor_divide(x, y):
            if not y.all():
                raise ZeroDivisionError
            return np.where((x == np.iinfo(x.dtype).max) & (y == 2**24 + 1), 0, x // y)
    """
    assert check(source, "floor_divide", dtype="int32").status == "fail"


def test_what_a_kernel_prints_stays_out_of_the_report(cli, write):
    source = "import os\nprint('[red]')\ndef fmin(x, y):\n    os.write(1, b'{' * 9999)\n    return np.fmin(x, y)"
    run = cli("run", "fmin", "--dtype", "int8", "--backend", write("k.py", source), "--json", "-")
    assert (run.code, run.results[0]["status"]) == (0, "pass")


def test_a_kernel_cannot_change_the_reference(check):
    assert check("np.tanh = np.sin\ndef stanh(x): return 1.7159 * np.tanh(0.67 * x)", "stanh").status == "fail"


def test_an_intermittent_failure_keeps_its_case(check, tmp_path):
    source = f"""
        import pathlib
        mark = pathlib.Path({str(tmp_path / "failed once")!r})
        def minimum(x, y):
            if x.size > 300 and not mark.exists():
                mark.touch()
                return np.maximum(x, y)
            return np.minimum(x, y)
    """
    (finding,) = check(source, "minimum").findings
    assert finding.kind == "nondeterminism"
    assert len(finding.case["inputs"]["x"]["values"]) > 300
    assert "intermittent" in finding.remarks[-1]


def test_a_crash_that_does_not_come_back_is_still_reported(check, tmp_path):
    source = f"""
        import os, pathlib
        mark = pathlib.Path({str(tmp_path / "crashed once")!r})
        def minimum(x, y):
            if x.size > 300 and not mark.exists():
                mark.touch()
                os.abort()
            return np.minimum(x, y)
    """
    result = check(source, "minimum")
    assert [finding.kind for finding in result.findings] == ["crash"]
    assert result.cases > 100


def test_a_result_cached_by_shape_replays_with_its_earlier_call(cli, write):
    source = "seen = {}\ndef fmin(x, y): return seen.setdefault((x.shape, y.shape), np.fmin(x, y)).copy()"
    flags = ("--backend", write("k.py", source), "--json", "-")
    (finding,) = cli("run", "fmin", "--dtype", "float32", *flags).findings
    assert len(finding["case"]["after"]) == 1
    assert cli("replay", finding["file"], *flags).code == 1


def test_a_kernel_file_with_threads_is_never_forked(check):
    source = """
        import concurrent.futures, os
        pool = concurrent.futures.ThreadPoolExecutor(1)
        pool.submit(int).result()
        def minimum(x, y):
            if x.ndim == 5:
                os.abort()
            return pool.submit(np.minimum, x, y).result()
    """
    (finding,) = check(source, "minimum", timeout=2).findings
    assert (finding.kind, finding.condition) == ("crash", "the rank is 5 or more")


def test_where_processes_cannot_be_forked_they_are_started_anew(monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", False)
    assert check_backend("numpy", "minimum").status == "pass"


def is_running(pid):
    try:
        return "Z" not in Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="reads /proc")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_no_process_behind(write, tmp_path, number):
    source = """
        import os, pathlib, time
        fmin = np.fmin
        def minimum(x, y):
            pathlib.Path("pids.partial").write_text(f"{os.getpid()} {os.getppid()} {os.getpgid(0)}")
            os.rename("pids.partial", "pids")
            time.sleep(1000)
    """
    command = [
        OPCHECK,
        "run",
        "fmin",
        "minimum",
        "--dtype",
        "int8",
        "--jobs",
        "1",
        "--backend",
        write("k.py", source),
    ]
    heed_hangups = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, preexec_fn=heed_hangups, **pipes) as run:
        wait_until((tmp_path / "pids").exists)
        os.kill(run.pid, number)
        out, err = run.communicate(timeout=60)
    wait_until(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))
    if number != signal.SIGKILL:
        assert run.returncode == 130
        assert "INTERRUPTED  1 pass" in out
        assert "Traceback" not in err


def test_a_rightful_error_does_not_hide_a_crash_on_overflow(check):
    source = """
        import os
        def floor_divide(x, y):
            if not y.all():
                raise ZeroDivisionError
            if x.size == y.size > 100 and ((x == np.iinfo(x.dtype).min) & (y == -1)).any():
                os.abort()
            return x // y
    """
    assert [finding.kind for finding in check(source, "floor_divide", dtype="int32").findings] == ["crash"]


def test_a_full_standard_output_loses_no_report_file(tmp_path):
    with open("/dev/full", "w") as full:
        command = [OPCHECK, "run", "relu", "--dtype", "float32", "--json", "report.json"]
        done = subprocess.run(command, cwd=tmp_path, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "opcheck: cannot write to standard output: No space left on device\n")
    assert '"pass"' in (tmp_path / "report.json").read_text()


def test_check_works_with_many_files_open(write, tmp_path):
    source = """
        import resource, opcheck
        resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
        files = [open(__file__) for _ in range(1100)]
        opcheck.check("relu", lambda x: np.maximum(x, 0), dtypes="float32")
    """
    assert subprocess.run([sys.executable, write("many.py", source)], cwd=tmp_path).returncode == 0


def test_an_exception_in_opchecks_own_code_is_not_the_kernels(cli, write):
    source = """
        import opcheck.backends.call
        opcheck.backends.call.poison = None
        def relu(x): return np.maximum(x, 0)
    """
    run = cli("run", "relu", "--dtype", "float32", "--backend", write("k.py", source), "--json", "-")
    assert (run.code, run.findings) == (3, [])
