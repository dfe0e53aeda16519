"""`replay --script`: the printed scripts are run, on real faults and on right calls."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from known_faults import FAULTS, MATRIX, Known, number, pair, tensor, transform

from opcheck import dtypes
from opcheck.arrays import NUMPY_DTYPES
from opcheck.backends.choice import BackendChoice
from opcheck.cases.files import case_from_json
from opcheck.errors import UsageError
from opcheck.reproduce import standalone
from opcheck.reproduce.literals import array_source
from opcheck.reproduce.reproduction import reproduce
from opcheck.spec.catalogue import Catalogue

QUICK = ("no weight gradient", "bfloat16 quotient", "INT_MIN / -1 in a tail", "jax grad2", "numpy in place")
STRIDED = {"x": tensor("float32", [1, 5, 7, 2], [2, 2], layout="stepped"), "y": tensor("float32", [3, 6])}
RIGHT = [
    Known("jax grad2", "jax", "multiply", pair("complex128", ["(1+1j)"], ["(2-1j)"]), "grad2"),
    Known("numpy in place", "numpy", "add", STRIDED, more={"inplace": True}),
    Known("numpy grad2", "numpy", "pow", STRIDED, "grad2"),
    Known("numpy reject", "numpy", "add", pair("int8", [1, 2], [1, 2, 3]), "reject"),
    Known("torch scalar", "torch", "pow", {"x": STRIDED["x"], "y": number(-2.5)}, "grad2"),
    Known("torch two outputs", "torch", "topk", {"x": STRIDED["x"]}),
    Known("paddle axis", "paddle", "add", MATRIX, more={"attrs": {"axis": 0}}),
    Known("paddle in place", "paddle", "add", STRIDED, more={"inplace": True}),
    Known("paddle composite", "paddle-composite", "fmin", MATRIX, "grad"),
    Known(
        "onnxruntime fft", "onnxruntime", "fft_r2c", {"x": MATRIX["x"]}, more=transform([0, 1], False, onesided=True)
    ),
]
FMIN = {"op": "fmin", "inputs": pair("float32", [1, "nan"], [2, 3])}
RIGHT_FMIN = "def fmin(x, y): return np.fmin(x, y)"


def scripted(backend, case, python=None, timeout=30):
    return reproduce(
        BackendChoice(str(backend), python=python), *case_from_json(case, Catalogue().get, Path()), 0, timeout
    )


def run(text, python=None):
    assert not re.search(r"(import|from) opcheck", text)
    return subprocess.run([python or sys.executable, "-"], input=text, capture_output=True, text=True, timeout=300)


def marked(known):
    return pytest.param(known, id=known.name, marks=[] if known.name in QUICK else [pytest.mark.long])


@pytest.mark.parametrize("fault", [marked(fault) for fault in FAULTS])
def test_a_real_fault_fails_its_script(fault):
    python = fault.release and f"{os.environ['OPCHECK_OLD_PADDLES']}{fault.release}/bin/python"
    text = scripted(fault.backend, fault.case, python, 1 if "timeout" in fault.kinds else 30).text
    assert "ml_dtypes" not in text
    done = run(text, python)
    signs = {"crash": "Fatal Python error", "timeout": "Timeout", "raises": "Traceback"}
    assert done.returncode
    assert signs.get(fault.kinds[0], "WRONG") in done.stdout + done.stderr, done.stderr


@pytest.mark.parametrize("right", [marked(right) for right in RIGHT])
def test_a_right_call_passes_its_script(right):
    done = run(scripted(right.backend, right.case).text)
    assert (done.returncode, done.stdout[-3:]) == (0, "OK\n"), done.stdout + done.stderr
    assert ("refused" if right.check == "reject" else "expected") in done.stdout


@pytest.mark.parametrize(
    ("source", "case", "words"),
    [
        ("def fmin(x, y): return np.fmin(x, y).astype(float)", FMIN, "WRONG: float64"),
        ("def fmin(x, y): raise ValueError('no\\nexit(0)')", FMIN, "ValueError: no"),
        ("def fmin(x, y):\n    while True: pass", FMIN, "Timeout"),
        ("def fmin(x, y):\n    out = np.fmin(x, y)\n    y[0] = 9\n    return out", FMIN, "y after the call"),
        ("def fmin(x, y): return x", {"op": "fmin", "inputs": pair("int8", [1], [2])}, "shares memory with x"),
        (
            "def fmin(x, y): return np.fmin(x, y) + (x.strides[0] < 0)",
            {"op": "fmin", "inputs": {"x": tensor("float32", [1, 2], layout="reversed"), "y": tensor("float32", [5])}},
            "WRONG at [0]: 2.0, expected 1.0",
        ),
        (
            "seen = set()\ndef fmin(x, y):\n    seen.add(x.size)\n    return np.fmin(x, y) * len(seen)",
            FMIN | {"after": [{"op": "fmin", "inputs": pair("float32", [1], [2])}]},
            "WRONG at [1]: 6.0, expected 3.0",
        ),
    ],
    ids=["dtype", "raises", "hang", "mutation", "aliasing", "layout", "earlier call"],
)
def test_a_script_fails_until_the_kernel_is_mended(write, source, case, words):
    text = scripted(write("k.py", source), case, timeout=0.05 if words == "Timeout" else 30).text
    done = run(text)
    assert done.returncode
    assert words in done.stdout + done.stderr
    write("k.py", RIGHT_FMIN + "  # mended")
    assert run(text.replace("later(0.05", "later(30")).returncode == 0


def test_the_command_prints_only_the_script(cli, write):
    flags = ("replay", write("case.json", json.dumps(FMIN)), "--script", "--backend")
    printed = cli(*flags, write("k.py", "print('loading')\nfmin = np.minimum"))
    assert (printed.code, printed.err) == (0, "")
    assert "WRONG at [1]: nan, expected 3.0" in run(printed.out).stdout
    assert cli(*flags, write("other.py", "fmax = np.fmax")).is_misuse("cannot be scripted", "no forward check of fmin")


def test_a_fault_that_a_script_cannot_show_is_refused(write):
    path = write("k.py", "def topk(x): return x.max(keepdims=True), np.zeros(1, np.int64)")
    with pytest.raises(UsageError, match="cannot test for this fault: indices"):
        scripted(path, {"op": "topk", "inputs": {"x": tensor("float32", [1, 2])}}).try_out()


def test_a_shape_case_is_refused():
    inputs = {name: tensor("float32", [1, 2], declared=[-1]) for name in "xy"}
    with pytest.raises(UsageError, match="shape inference"):
        scripted("numpy", {"op": "fmin", "check": "shape", "inputs": inputs})


@pytest.mark.long
def test_a_script_gives_its_input_the_lod():
    inputs = {"x": tensor("float32", [1, 2, 3], lod=[[0, 1, 3]]), "y": tensor("float32", [1, 2, 3])}
    text = scripted("paddle", {"op": "add", "inputs": inputs}).text
    assert "set_lod([[0, 1, 3]])" in text
    assert run(text).returncode == 0


@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_arrays_are_written_bit_for_bit(dtype):
    noise = np.random.default_rng(0).integers(0, 2 if dtype == "bool" else 256, 16 * 600, np.uint8)
    values = noise.view(NUMPY_DTYPES[dtype])
    arrays = [values[:6].reshape(2, 3), values[:600], values[:0].reshape(0, 3), values[:1].reshape(())]
    if dtype in dtypes.INEXACT:
        part = NUMPY_DTYPES[dtypes.real_part(dtype)]
        special = np.array([-0.0, np.inf, np.nan, -np.nan]).astype(part).view(values.dtype)
        arrays += [special, special[:1].repeat(9), np.full(16, 255, np.uint8).view(values.dtype)]
    for array in arrays:
        built = eval(array_source(array), vars(standalone) | {"ml_dtypes": ml_dtypes})
        assert (built.dtype, built.shape, built.tobytes()) == (array.dtype, array.shape, array.tobytes())
