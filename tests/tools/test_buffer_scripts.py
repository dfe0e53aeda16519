"""`replay --script` for kernels that fill buffers, or that reach outside their tensors."""

import pytest
from known_faults import pair, tensor
from test_scripts import run, scripted

WIDER = """
import opcheck
def wider(x, by):
    return np.lib.stride_tricks.as_strided(x, (x.size + by,), (x.itemsize,))
"""
ADD = {"op": "add", "inputs": pair("float32", [1, 2, 3], [4, 5, 6])}
INTEGERS = {"op": "add", "inputs": pair("int8", [1, 2, 3], [4, 5, 6])}
HALVES = {"op": "add", "inputs": pair("bfloat16", [1, 2, 3], [4, 5, 6])}
MAX = {"op": "max", "inputs": {"x": tensor("float32", [1, 2, 3])}}
RIGHT = """
@opcheck.kernel(strided_out=True)
def add(x, y, out):
    out[...] = x + y
def add_grad(out_grad, x_grad, y_grad):
    x_grad[...] = y_grad[...] = out_grad
def max(x, out=None):
    if out is None:
        return x.max()
    out[...] = x.max()
"""
TORCH = "FRAMEWORK = 'torch'\n"
OVERRUN = "def add(x, y, out): out.as_strided((4,), (1,)).zero_()[:3] = x + y"
# name: (the wrong kernel, its case, what the script prints)
FAULTS = {
    "a wrong value": ("def add(x, y, out): out[...] = x - y", ADD, "WRONG at [0]: -3.0, expected 5.0"),
    "an unwritten tail": ("def add(x, y, out): out[:2] = (x + y)[:2]", ADD, "WRONG at [2]: nan, expected 9.0"),
    "unwritten integers": ("def add(x, y, out): out[:2] = (x + y)[:2]", INTEGERS, "WRONG at [2]"),
    "unwritten bfloat16": ("def add(x, y, out): out[:2] = (x + y)[:2]", HALVES, "WRONG at [2]"),
    "an overrun": ("def add(x, y, out): wider(out, 1)[...] = wider(x, 1) + wider(y, 1)", ADD, "outside out, at 3"),
    "a changed input": ("def add(x, y, out): x += y; out[...] = x", ADD, "x after the call"),
    "old content behind fmax": ("def max(x, out): out[...] = np.fmax(out, x.max())", MAX, "WRONG at []"),
    "a read past the end, with no buffer": ("def max(x): return np.fmax.reduce(wider(x, 1))", MAX, "WRONG at []"),
    "a strided buffer": (
        "@opcheck.kernel(strided_out=True)\ndef add(x, y, out): wider(out, 0)[...] = x + y",
        ADD | {"buffers": {"out": {"layout": "stepped"}}},
        "outside out, at 1",
    ),
    "a gradient's buffer": (
        RIGHT + "def add_grad(out_grad, x_grad, y_grad): x_grad[...] = out_grad; y_grad += out_grad",
        ADD | {"check": "grad"},
        "WRONG at [0]: nan",
    ),
    "an earlier call": (
        "seen = set()\ndef add(x, y, out): seen.add(x.size); out[...] = (x + y) * len(seen)",
        ADD | {"after": [{"op": "add", "inputs": pair("float32", [1], [2])}]},
        "WRONG at [0]: 10.0",
    ),
    "torch, in bfloat16": (TORCH + OVERRUN, HALVES, "outside out, at 3"),
}


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.one_in(3)
def test_a_script_fails_until_the_kernel_is_mended(write, name):
    source, case, words = FAULTS[name]
    text = scripted(write("k.py", WIDER + source), case).text
    done = run(text)
    assert done.returncode == 1
    assert words in done.stdout, done.stdout + done.stderr
    write("k.py", WIDER + RIGHT)
    done = run(text)
    assert (done.returncode, done.stdout[-3:]) == (0, "OK\n"), done.stdout + done.stderr


def test_the_command_scripts_a_case_that_a_run_saved(cli, write):
    write("k.py", "import opcheck\n@opcheck.kernel(op='relu')\ndef launch(x, out):\n    out[x > 0] = x[x > 0]\n")
    finding, *_ = cli("run", "relu", "--backend", "k.py", "--dtype", "float32", "--cases", 9, "--json", "-").findings
    printed = cli("replay", finding["file"], "--backend", "k.py", "--script")
    assert (printed.code, printed.err) == (0, "")
    assert run(printed.out).returncode == 1
