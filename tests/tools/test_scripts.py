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

from opcheck.backends.choice import BackendChoice
from opcheck.cases.files import case_from_json
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES
from opcheck.core.errors import UsageError
from opcheck.engine.job import Job
from opcheck.engine.unit import Settings
from opcheck.spec.catalogue import Catalogue
from opcheck.tools.reproduce import standalone
from opcheck.tools.reproduce.literals import array_source
from opcheck.tools.reproduce.reproduction import reproduce

QUICK = ("no weight gradient", "bfloat16 quotient", "INT_MIN / -1 in a tail", "jax grad2", "numpy in place")
STRIDED = {"x": tensor("float32", [1, 5, 7, 2], [2, 2], layout="stepped"), "y": tensor("float32", [3, 6])}
RIGHT = [
    Known("jax grad2", "jax", "multiply", pair("complex128", ["(1+1j)"], ["(2-1j)"]), "grad2"),
    Known("numpy in place", "numpy", "pow", STRIDED, more={"inplace": True}),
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
    job = Job(BackendChoice(str(backend), python=python), settings=Settings(timeout=timeout))
    return reproduce(job, *case_from_json(case, Catalogue().get, Path()))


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


def of_x(op, values, dtype="float32", **more):
    return {"op": op, "inputs": {"x": tensor(dtype, values)}} | more


SINE = "def sin(x): return np.sin(x) * x.dtype.type({})"
FLUSHING = "def sqrt(x): return np.sqrt(np.where(x < 2.0**-126, 0, x)) * np.float32({})"
SINE_GRAD = "def sin_grad(x, out_grad): return out_grad * np.cos(x) * np.float32({})"
DECLINING = "def sin(x): raise NotImplementedError('not yet')"
BUDGET = 'budgets = [{op = "sin", multiple = 2000, reason = "fast"}]'
FLUSHES = 'kernels.sqrt.conventions = ["flush-subnormals"]'
COARSE = """
- {op: same, args: (Tensor x), output: Tensor(out), dtypes: [float], elementwise: true, shape: x, accuracy: function,
   reference: own.coarse, precise: own.exact}
"""
SINES, TINY, MANY = of_x("sin", [0.5, 1, 2]), of_x("sqrt", [1e-40, 4]), of_x("same", list(range(1, 50)))
BIG = {"op": "sin", "inputs": {"x": tensor("float32", [0.5, 1], [300_000])}}
# name: (kernel, case, config, the status of `replay`)
AGREEMENTS = {
    "wrong": (SINE.format(1.001), SINES, "", "fail"),
    "within an overridden budget": (SINE.format(1.001), SINES, BUDGET, "pass"),
    "past an overridden budget": (SINE.format(1.5), SINES, BUDGET, "fail"),
    "a warning": (SINE.format(1.00001), SINES, "", "warn"),
    "past the budget by under half an ulp": ("def sin(x): return +x", of_x("sin", [0.1171875], "float16"), "", "warn"),
    "a gradient": (SINE_GRAD.format(1.001), SINES | {"check": "grad"}, "", "fail"),
    "a gradient within an overridden budget": (SINE_GRAD.format(1.001), SINES | {"check": "grad"}, BUDGET, "pass"),
    "a gradient's shape": ("def sin_grad(x, out_grad): return x[:1] * 2", SINES | {"check": "grad"}, "", "fail"),
    "flushed without the convention": (FLUSHING.format(1), TINY, "", "fail"),
    "flushed by the config's convention": (FLUSHING.format(1), TINY, FLUSHES, "pass"),
    "wrong beside a flushed input": (FLUSHING.format(2), TINY, FLUSHES, "fail"),
    "cleared by mpmath": ("def same(x): return x.copy()", MANY, 'suites = ["specs"]', "pass"),
    "confirmed by mpmath": ("def same(x): return x * np.float32(1.002)", MANY, 'suites = ["specs"]', "fail"),
    "declined although support is required": (DECLINING, SINES, "require_supported = true", "fail"),
    "big enough to be judged in blocks": (SINE.format(1.001), BIG, "", "fail"),
}  # fmt: skip


@pytest.mark.parametrize("name", AGREEMENTS)
@pytest.mark.one_in(4)
def test_a_script_fails_exactly_when_replay_does(cli, write, name):
    source, case, config, status = AGREEMENTS[name]
    write("k.py", source)
    write("opcheck.toml", f'backends = ["k.py"]\n{config}')
    write("specs/same.yaml", COARSE)
    write("specs/own.py", "def coarse(x): return x * 1.001\ndef exact(x): return x")
    path = write("case.json", json.dumps(case))
    replayed, printed = cli("replay", path, "--strict", "--json", "-"), cli("replay", path, "--script")
    assert [result["status"] for result in replayed.results] == [status]
    assert printed.code == 0, printed.err
    assert run(printed.out).returncode == replayed.code


def test_a_case_outside_the_configs_limits_is_neither_replayed_nor_scripted(cli, write):
    write("k.py", SINE.format(2))
    write("opcheck.toml", 'backends = ["k.py"]\nkernels.sin.range = [0, 1]')
    path = write("case.json", json.dumps(SINES))
    assert cli("replay", path).code == 5
    assert cli("replay", path, "--script").is_misuse("breaks the kernel's limits")


def test_a_script_accepts_a_kernel_that_is_mended_to_another_right_answer(cli, write):
    write("k.py", "def sqrt(x): return np.sqrt(x) + 1")
    write("opcheck.toml", f'backends = ["k.py"]\n{FLUSHES}')
    text = cli("replay", write("case.json", json.dumps(TINY)), "--script").out
    assert run(text).returncode == 1
    for mended in (FLUSHING.format(1), "sqrt = np.sqrt"):
        write("k.py", mended)
        assert run(text).returncode == 0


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
