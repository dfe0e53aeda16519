"""`--import`, with real overrides of ATen's kernels."""

import shlex
import subprocess
import sys

import pytest

LOSES_NAN = """
    import torch

    library = torch.library.Library("aten", "IMPL")
    library.impl("minimum", lambda x, y: torch.where(x < y, x, y), "CPU")
"""
FEW = ("--dtype", "float32", "--cases", 20, "--jobs", 1)


def test_an_override_is_what_gets_checked_and_its_fault_replays(cli, write, tmp_path):
    write("over rides.py", LOSES_NAN)
    run = cli("run", "minimum", "--backend", "torch", "--import", "over rides.py", *FEW, COLUMNS="300")
    assert run.code == 1
    assert "torch ran with over rides.py imported" in run.out
    replay = shlex.split(next(line for line in run.out.splitlines() if "opcheck replay" in line))
    replay = replay[replay.index("replay") :]
    assert replay[-2:] == ["--import", "over rides.py"]
    assert cli(*replay[:-2]).code == 0

    (tmp_path / "script.py").write_text(cli(*replay, "--script").out)
    script = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (script.returncode, "Traceback" in script.stderr) == (1, False)


def test_an_override_does_not_reach_the_reference(cli, write):
    """If it did, both would be wrong alike, and the check would pass."""
    write("overrides.py", LOSES_NAN.replace("x < y", "x > y"))
    model = "import torch\nclass {}(torch.nn.Module):\n    def forward(self, x, y): return torch.minimum(x, y)\n"
    write("reference.py", model.format("Model") + "def get_inputs(): return [torch.randn(4, 5), torch.randn(4, 5)]\n")
    write("candidate.py", model.format("ModelNew"))
    flags = "--reference", "reference.py", "--backend", "candidate.py", "--import", "overrides.py", "--no-shrink"
    run = cli("run", *flags, "--cases", 3, "--jobs", 1, "--json", "-")
    assert (run.code, run.findings[0]["kind"]) == (1, "value")


def test_imports_follow_the_framework_and_precede_its_device(cli, write, tmp_path):
    write("packages/first.py", "import sys\nassert 'jax' in sys.modules\n")
    second = "import os, sys\nassert 'first' in sys.modules\n"
    write("second.py", second + "os.environ['XLA_FLAGS'] = '--xla_force_host_platform_device_count=2'\n")
    flags = "run", "abs", "--backend", "jax", "--device", "cpu:1", "--dtype", "float32", "--cases", 2, "--jobs", 1
    assert cli(*flags).is_misuse("cpu:1")
    run = cli(*flags, "--import", "first", "--import", "second.py", PYTHONPATH=str(tmp_path / "packages"))
    assert run.code == 0, run.err


def test_the_config_names_imports_from_its_own_folder(cli, write):
    write("project/kernels.py", "def minimum(x, y): return np.minimum(x, y)")
    write("project/switch.py", "import sys\nnp.minimum = np.fmin")
    write("project/nothing.py", "")
    write("project/opcheck.toml", 'backends = ["kernels.py"]\nimports = ["switch.py"]')
    flags = "run", "minimum", "--config", "project/opcheck.toml", *FEW
    run = cli(*flags, COLUMNS="300")
    assert (run.code, "--import project/switch.py" in run.out) == (1, True)
    assert cli(*flags, "--import", "project/nothing.py").code == 0


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("absent.py", ["--import absent.py: no such file"]),
        ("absent", ["--import absent", "has no module absent"]),
        ("raises", ["for the file, write raises.py"]),
        ("raises.py", ["raises.py:2", "RuntimeError: no driver"]),
        ("needy", ["--import needy: ModuleNotFoundError", "its_driver"]),
        ("", ["expected a Python module's name"]),
        ("two words", ["expected a Python module's name"]),
    ],
)
def test_an_import_that_fails_is_misuse(cli, write, tmp_path, name, words):
    write("raises.py", "raise RuntimeError('no driver')")
    write("packages/needy.py", "import its_driver")
    assert cli("run", "minimum", "--import", name, *FEW, PYTHONPATH=str(tmp_path / "packages")).is_misuse(*words)
