"""The oldest NumPy and ONNX Runtime that a kernel's interpreter may have. `make test` installs them."""

import os
from pathlib import Path

import pytest

PYTHON = Path(os.environ.get("OPCHECK_OLD_RUNTIME", "none")) / "bin/python"
pytestmark = pytest.mark.skipif(
    not PYTHON.exists() and not os.environ.get("CI"), reason="OPCHECK_OLD_RUNTIME is not set"
)


def test_a_right_kernel_passes_under_numpy_1(cli, write):
    write("k.py", "assert np.__version__.startswith('1.26')\ndef add(x, y): return x + y")
    run = cli("run", "add", "--backend", "k.py", "--python", PYTHON, "--json", "-")
    assert (run.code, run.findings) == (0, [])


def test_onnxs_transforms_need_no_numpy_2(cli):
    flags = ("--backend", "onnxruntime", "--dtype", "float32", "--python", PYTHON, "--json", "-")
    run = cli("run", "fft_r2c", "stft", *flags, "--check", "forward", "--cases", 2, "--no-shrink")
    assert [result["status"] for result in run.results] == ["pass", "pass"]


def test_an_op_of_a_newer_opset_is_unsupported(cli):
    flags = ("--backend", "onnxruntime", "--dtype", "float32", "--python", PYTHON, "--json", "-")
    run = cli("run", "attention", "relu", *flags)
    statuses = {(result["op"], result["status"]) for result in run.results}
    assert statuses == {("attention", "unsupported"), ("relu", "pass")}
