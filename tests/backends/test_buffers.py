"""Output buffers and guard zones, as a C kernel meets them."""

# ruff: noqa: E501

import shutil
import subprocess

import pytest
from conftest import ROOT, check_backend

# `raw` reaches past an array's ends, as a pointer does.
HEADER = """
import ctypes, opcheck
def raw(array, before=0, after=0):
    memory = (ctypes.c_float * (before + array.size + after)).from_address(array.ctypes.data - 4 * before)
    return np.ctypeslib.as_array(memory)
@opcheck.kernel(contiguous=True, broadcast=False, dtypes="float32")
"""


def findings(check, source, op, kind="forward"):
    result = check(HEADER + source, op, kind)
    return [(finding.kind, finding.message, finding.condition) for finding in result.findings]


@pytest.mark.parametrize(
    ("op", "source", "message", "condition"),
    [
        ("add", "def add(x, y, out): n = x.size // 4 * 4; raw(out)[:n] = raw(x)[:n] + raw(y)[:n]", "out[0] was never written", "a length is no multiple of 4"),
        ("add", "def add(x, y, out): raw(out, 0, 1)[:] = raw(x, 0, 1) + raw(y, 0, 1)", "the kernel wrote 1 element past the end of out", None),
        ("add", "def add(x, y, out): out[...] = x + y; raw(out, 1)[0] = 0", "the kernel wrote before the start of out", None),
        ("add", "def add(x, y, out): out[...] = x + y; raw(y, 0, 3)[-1] = 0", "the kernel wrote 3 elements past the end of y", None),
        ("add", "def add(x, y, out): out += x + y", "out[0] depends on what the buffer out held before the call", None),
        ("fill", "def fill(x, out): out[...] = 0; raw(out, 0, 1)[-1] = raw(x, 0, 1)[-1]", "the kernel wrote 1 element past the end of out", None),
        ("sum", "def sum(x): return raw(x, 0, 1).sum()", "out depends on a read past the end of x", None),
        ("sum", "def sum(x): return raw(x, 1).sum()", "out depends on a read before the start of x", None),
        # NaN hides behind fmax and fmin.
        ("fmax", "def fmax(x, y, out): out[...] = np.fmax(np.fmax(x, y), raw(y, 0, 1)[-1])", "out[0] depends on a read past the end of y", None),
        ("fmin", "def fmin(x, y, out): out[...] = np.fmin(np.fmin(x, y), raw(x, 0, 1)[-1])", "out[0] depends on a read past the end of x", None),
        ("fmax", "def fmax(x, y, out): np.fmax(np.fmax(x, y), out, out)", "out[0] depends on what the buffer out held before the call", None),
    ],
)  # fmt: skip
def test_each_stray_access_is_named(check, op, source, message, condition):
    found = findings(check, source, op)
    assert found[0] == ("memory", message, condition)
    assert {kind for kind, _, _ in found} == {"memory"}


@pytest.mark.parametrize(
    ("op", "source"),
    [
        ("add", "def add(x, y, out): np.add(x, y, out)"),
        ("add", "def add(x, y, out): return np.add(x, y, out)"),
        ("add", "def add(x, y, out=None): return x + y"),
        ("sum", "def sum(x, out): out[...] = 0; out += np.random.permutation(x.ravel()).sum()"),
        ("sum", "def sum(x, out): out[...] = np.where(np.arange(x.size + 8) < x.size, raw(x, 0, 8), 0).sum()"),
        ("topk", "def topk(x, k, out): i = np.argsort(-x)[..., :k]; out[...] = np.take_along_axis(x, i, -1); return i"),
    ],
)
def test_right_uses_of_a_buffer_pass(check, op, source):
    result = check(HEADER + source, op)
    assert (result.status, result.findings) == ("pass", [])


def test_a_required_buffer_must_be_filled(check):
    assert findings(check, "def add(x, y, out): return x + y", "add")[0][1] == "out[0] was never written"


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "bfloat16", "complex64"])
def test_no_value_is_taken_for_poison(check, dtype):
    assert check("def fill(x, value, out): out[...] = value", "fill", dtype=dtype).status == "pass"
    result = check("def fill(x, value, out): out.reshape(-1)[1:] = value", "fill", dtype=dtype)
    assert "never written" in result.findings[0].message


def test_gradients_can_be_buffers_too(check):
    forward = "def multiply(x, y, out): np.multiply(x, y, out)\n"
    backward = (
        "def multiply_grad(x, y, out_grad, x_grad, y_grad):\n    x_grad[...] = out_grad * y\n    y_grad{} out_grad * x"
    )
    assert findings(check, forward + backward.format("[...] ="), "multiply", "grad") == []
    found = findings(check, forward + backward.format(" +="), "multiply", "grad")
    assert found[0][1] == "y_grad[0] depends on what the buffer y_grad held before the call"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [([], []), (["-DOVERRUN"], [("the kernel wrote 7 elements past the end of out", "a length is no multiple of 8")])],
)
def test_the_c_example(tmp_path, flags, expected):
    folder = shutil.copytree(ROOT / "examples/c_kernel", tmp_path / "c")
    subprocess.run(["cc", "-shared", "-fPIC", "-O2", *flags, "add.c", "-o", "add.so"], cwd=folder, check=True)
    result = check_backend(folder / "kernels.py", "add")
    assert [(finding.message, finding.condition) for finding in result.findings] == expected
    assert result.cases > 60
