import json
import os
import subprocess
import sys
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from opcheck.core.cores import thread_settings

os.environ.update(thread_settings())

import numpy as np
import pytest

from opcheck.backends.choice import BackendChoice
from opcheck.cases.limits import Imposed
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

ROOT = Path(__file__).parent.parent
OPCHECK = str(Path(sys.executable).with_name("opcheck"))
CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def pytest_configure(config):
    """Each of xdist's workers keeps to its own cores, or a command would load its framework once for each core."""
    if hasattr(config, "workerinput") and CORES:
        place = int(config.workerinput["workerid"].removeprefix("gw"))
        os.sched_setaffinity(0, CORES[place % len(CORES) :: config.workerinput["workercount"]])


@pytest.fixture
def every_core():
    if not CORES:
        yield
        return
    own = os.sched_getaffinity(0)
    os.sched_setaffinity(0, CORES)
    yield
    os.sched_setaffinity(0, own)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    seen = Counter()
    for item in items:
        if sampled := item.get_closest_marker("one_in"):
            if seen[item.function] % sampled.args[0]:
                item.add_marker(pytest.mark.long)
            seen[item.function] += 1


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def report(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads(self.out, parse_constant=refuse)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def results(self):
        return self.report["results"]

    @property
    def findings(self):
        return [finding for result in self.results for finding in result["findings"]]

    def is_misuse(self, *words):
        assert self.code == 2, self.out + self.err
        assert "Traceback" not in self.err
        assert [word for word in words if word not in self.err] == [], self.err
        return True


@pytest.fixture(autouse=True)
def _quiet_floats():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def cli(tmp_path):
    """Runs the installed command in an empty folder."""

    def run(*arguments, seconds=900, **environment):
        done = subprocess.run(
            [OPCHECK, *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            env=os.environ | {"COLUMNS": "80"} | environment,
            timeout=seconds,
        )
        return Run(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        header = "import numpy as np\n" if name.endswith(".py") else ""
        path.write_text(header + textwrap.dedent(text).lstrip("\n"))
        return path

    return write_file


@pytest.fixture
def against(cli, write):
    """Checks a candidate against a reference file."""

    def run(reference, candidate, *flags, command="run"):
        write("reference.py", reference)
        write("candidate.py", candidate)
        return cli(command, "--backend", "candidate.py", "--reference", "reference.py", "--json", "-", *flags)

    return run


def check_backend(backend, op, check="forward", dtype="float32", specs=(), limits=None, **settings):
    """One result, or one for each of a tuple of dtypes, without the cost of starting the command."""
    settings = Settings(**settings)
    kernel = Kernel(BackendChoice(str(backend)), settings.timeout)
    try:
        spec, several = Catalogue(specs).get(op), isinstance(dtype, tuple)
        units = [Unit(spec, check, one, imposed=Imposed(limits or {})) for one in (dtype if several else [dtype])]
        results = [run_unit(unit, kernel, settings) for unit in units]
    finally:
        kernel.close()
    assert [result.error for result in results if result.error] == []
    return results if several else results[0]


@pytest.fixture
def check(write):
    return lambda source, *arguments, **options: check_backend(write("kernel.py", source), *arguments, **options)


def paddle_lite_python():
    python = Path(os.environ.get("OPCHECK_PADDLE_LITE", ROOT / ".venv-paddle-lite")) / "bin/python"
    if not python.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Paddle-Lite: `make paddle-lite` installs it")
    return str(python)


TIMEOUT = 30
HANG_TIMEOUT = 1  # where a hang is known, and must be waited out


@pytest.fixture(scope="session")
def kernel_for():
    """One loaded framework serves all of its tests."""
    kernels = {}

    def get(backend, release=None):
        if (backend, release) not in kernels:
            python = release and f"{os.environ['OPCHECK_OLD_PADDLES']}{release}/bin/python"
            kernels[backend, release] = Kernel(BackendChoice(backend, python=python), TIMEOUT)
            assert release in (None, kernels[backend, release].loaded.info.version)
        return kernels[backend, release]

    yield get
    for kernel in kernels.values():
        kernel.close()


def result_of(kernel, spec, check, dtype, saved=(), seed=0):
    hangs = (kernel.choice.name, spec.op, dtype) == ("paddle", "pow", "int32")
    kernel.timeout = HANG_TIMEOUT if hangs else TIMEOUT
    result = run_unit(Unit(spec, check, dtype, saved), kernel, Settings(seed))
    assert result.error is None, result.error
    return result
