"""`opcheck.check`, `opcheck.gradcheck` and the pytest plugin."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from projects import CONFIG, DROPS_NAN

import opcheck

QUICK = {"dtypes": "float32", "cases": 30}
OFFSET = 0


@pytest.fixture
def other_thread():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    yield
    done.set()


def test_a_failure_reads_like_the_command_lines():
    assert opcheck.check("minimum", lambda x, y: np.minimum(x, y), **QUICK).results[0].cases == 30
    with pytest.raises(AssertionError, match=r"(?s)FAIL  minimum  forward  float32.*only when x or y is NaN"):
        opcheck.check("minimum", np.fmin, dtypes=np.float32)
    opcheck.check("minimum", np.fmin, finite=True, **QUICK)


def test_a_crash_is_contained():
    with pytest.raises(opcheck.CheckFailed, match="SIGABRT") as failure:
        opcheck.check("minimum", lambda x, y: os.abort(), **QUICK)
    assert failure.value.report.results[0].findings[0].kind == "crash"


def test_nothing_checked_is_no_pass():
    def declines(x, y):
        raise NotImplementedError

    with pytest.raises(AssertionError, match="NOT CHECKED"):
        opcheck.check("minimum", declines, **QUICK)


def test_beside_threads_closures_and_globals_arrive_as_they_are(other_thread, monkeypatch):
    monkeypatch.setitem(globals(), "OFFSET", 1)
    with pytest.raises(AssertionError, match="FAIL"):
        opcheck.check("add", lambda x, y: x + y + OFFSET, **QUICK)
    lock = threading.Lock()  # which cannot be pickled
    opcheck.check("add", lambda x, y: lock and x + y, **QUICK)


def test_a_backward_function():
    opcheck.gradcheck(
        "multiply", np.multiply, lambda x, y, out_grad: (out_grad * y, out_grad * x), broadcast=False, **QUICK
    )
    with pytest.raises(AssertionError, match="y_grad"):
        opcheck.gradcheck("multiply", np.multiply, lambda y, out_grad: (out_grad * y,) * 2, broadcast=False, **QUICK)


def test_misuse_is_not_an_assertion():
    with pytest.raises(opcheck.UsageError, match="did you mean 'minimum'"):
        opcheck.check("minimun", np.minimum)
    with pytest.raises(opcheck.UsageError, match="give `backward`"):
        opcheck.gradcheck("minimum", np.minimum)
    with pytest.raises(TypeError, match="did you mean 'dtypes'"):
        opcheck.check("minimum", np.minimum, dtype="float32")


def test_jaxs_autograd_from_a_process_that_has_used_it(write):
    script = """
        import jax, opcheck
        one = jax.numpy.ones((), "float32") + 0
        try:
            kernel = lambda x, y: x * jax.lax.stop_gradient(y) * one
            opcheck.gradcheck("multiply", kernel, framework="jax", dtypes="float32", cases=2)
        except AssertionError as error:
            print(error)
    """
    done = subprocess.run([sys.executable, write("use.py", script)], capture_output=True, text=True, timeout=300)
    assert "y_grad" in done.stdout, done.stderr


def test_importing_the_plugin_imports_little():
    code = "import sys, opcheck.pytest_plugin; print({'numpy', 'click', 'yaml', 'opcheck.api'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.long
def test_the_plugin_makes_a_test_of_each_result(cli, write, tmp_path):
    def pytest_says(*flags):
        plugins = ["-p", "opcheck.pytest_plugin", "-p", "xdist.plugin"]
        environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        command = [sys.executable, "-m", "pytest", "-q", *plugins, *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env=environment).stdout

    write("opcheck.toml", CONFIG.replace('"forward"', '"forward", "grad"').replace('"float32"', '"float32", "int32"'))
    write("kernels.py", DROPS_NAN)
    write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    write("tests/test_own.py", "def test_own():\n    pass\n")
    assert "\n1 passed in" in pytest_says()
    write("pytest.ini", "[pytest]\ntestpaths = tests\nopcheck = true\n")
    first = pytest_says("-n", "2")
    assert "1 failed, 3 passed, 1 skipped in" in first
    assert "only when x or y is NaN" in first
    assert "FAILED opcheck.toml::minimum-forward-float32-kernels.py" in first
    assert cli("gate", "--update-known").code == 0
    assert "1 xfailed in" in (again := pytest_says("--lf"))
    assert "passed" not in again
    write("kernels.py", DROPS_NAN.replace("fmin", "minimum"))
    stale = pytest_says("-k", "forward and float32")
    assert ("stale-entry" in stale, "1 failed, 4 deselected" in stale) == (True, True)
