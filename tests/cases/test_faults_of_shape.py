"""Faults that need a certain length or layout are found, and the same kernels without them pass."""

import json

import pytest

WIDE = """
def log_softmax(x):
    z = x.astype(np.float64) - x.max(-1, keepdims=True, initial=-np.inf)
    n = x.shape[-1]
    summed = z[..., : n - 256] if FAULTY and n % 256 == 0 and n > 1024 and n & (n - 1) else z
    return (z - np.log(np.exp(summed).sum(-1, keepdims=True))).astype(x.dtype)
"""
ROWS = """
def embedding(x, weight):
    return weight[x.astype(np.uint16 if FAULTY else np.int64)].copy()
"""
BATCH = """
def bmm(x, y):
    return x @ y[np.arange(len(y)).astype(np.uint16 if FAULTY else np.int64)]
"""
COLUMN = """
def sum(x, axis, keepdim):
    if FAULTY and x.ndim == 2 and x.shape[1] == 1 and x.strides[0] > x.strides[1] == x.itemsize:
        x = np.lib.stride_tricks.as_strided(x, strides=(x.itemsize, x.itemsize))
    return x.sum(tuple(axis) or None, np.float64, keepdims=keepdim).astype(x.dtype)
"""
OUTPUT = """
import opcheck
@opcheck.kernel(strided_out=True, contiguous=True)
def square(x, out):
    (out.T if FAULTY and out.flags.f_contiguous else out).flat = x * x
"""
GRADIENT_BUFFER = """
import opcheck
@opcheck.kernel(strided_out=True)
def square(x):
    return x * x
def square_grad(x, out_grad, x_grad):
    (x_grad.T if FAULTY and x_grad.flags.f_contiguous else x_grad).flat = 2 * x * out_grad
"""
LONG_VARIANCE = """
import opcheck
@opcheck.kernel(ranks=[1, 2], min_length=2)
def var(x):
    return x.var(dtype=np.float64, ddof=1).astype(x.dtype)
def var_grad(x, out_grad):
    gradient = 2 * (x - x.mean(dtype=np.float64)) / (x.size - 1) * out_grad
    return (gradient * (not FAULTY or x.size < 30_000)).astype(x.dtype)
"""
LONG_PRODUCT = """
def prod(x):
    return x.prod(dtype=np.longdouble).astype(x.dtype)
def prod_grad(x, out_grad):
    zeros = np.count_nonzero(x == 0)
    others = np.where(x == 0, 1, x).prod(dtype=np.longdouble) / np.where(x == 0, 1, x) * (zeros == (x == 0))
    return (others * out_grad * (not FAULTY or x.size < 1000)).astype(x.dtype)
"""
LONG_TILE = """
def tile(x, repeat_times):
    if FAULTY and x.ndim:
        x = x[..., np.arange(x.shape[-1]).astype(np.uint16)]
    return np.array(np.tile(x, repeat_times))
"""


@pytest.mark.parametrize(
    ("source", "op", "kind"),
    [
        (WIDE, "log_softmax", "forward"),
        (ROWS, "embedding", "forward"),
        (BATCH, "bmm", "forward"),
        (COLUMN, "sum", "forward"),
        (OUTPUT, "square", "forward"),
        (GRADIENT_BUFFER, "square", "grad"),
        (LONG_VARIANCE, "var", "grad"),
        (LONG_PRODUCT, "prod", "grad"),
        (LONG_TILE, "tile", "forward"),
    ],
    ids=["fast path", "table rows", "batch", "column", "output", "gradient buffer", "variance", "product", "tile"],
)
@pytest.mark.parametrize(("faulty", "status"), [(True, "fail"), (False, "pass")])
def test_twins_are_told_apart(check, source, op, kind, faulty, status):
    assert check(f"FAULTY = {faulty}\n{source}", op, kind, shrink=False).status == status


def test_a_buffer_is_dense_unless_the_kernel_asks(check):
    assert check("FAULTY = True\n" + OUTPUT.replace("strided_out=True", "strided_out=False"), "square").status == "pass"


def test_a_write_between_the_elements_of_a_buffer_is_named(check):
    source = """
    import opcheck
    @opcheck.kernel(strided_out=True)
    def square(x, out):
        if out.ndim == 2 and out.strides[1] == 2 * out.itemsize and out.shape[1] > 2:
            np.lib.stride_tricks.as_strided(out, (2,), (out.itemsize,))[...] = 0
        out[...] = x * x
    """
    assert "between the elements of the view out" in check(source, "square").findings[0].message


def test_the_layout_of_a_buffer_is_shrunk_saved_and_replayed(cli, write):
    wrong, right = (write(f"{faulty}.py", f"FAULTY = {faulty}\n{OUTPUT}") for faulty in (True, False))
    (finding,) = cli("run", "square", "--dtype", "float32", "--backend", wrong, "--json", "-").findings
    assert finding["case"]["buffers"] == {"out": {"layout": "transposed"}}
    assert finding["case"]["inputs"]["x"]["shape"] == [2, 2]
    saved = write("case.json", json.dumps(finding["case"]))
    assert [cli("replay", saved, "--backend", kernel).code for kernel in (wrong, right)] == [1, 0]
    saved = write("case.json", json.dumps(finding["case"] | {"buffers": {"out": {"layout": "broadcast"}}}))
    assert cli("replay", saved, "--backend", right).is_misuse("the buffer out", "broadcast")


def test_a_slow_kernel_is_spared_the_longest_cases(check):
    source = """
    import time
    def square(x):
        assert x.ndim < 2 or max(x.shape) < 2**16
        time.sleep(0.13 * (x.size > 1000))
        return x * x
    """
    result = check(source, "square", timeout=5)
    assert result.status == "pass"
    assert any("since the kernel is slow" in note for note in result.notes)


def test_a_kernel_whose_time_grows_past_the_limit_has_not_hung(check):
    source = """
    import time
    def square(x):
        time.sleep(4 * (x.size / 2**16) ** 2 * (x.ndim == 1))
        return x * x
    """
    result = check(source, "square", timeout=1)
    assert result.status == "pass"
    assert any("needs more time" in note for note in result.notes)


@pytest.mark.parametrize("delay", ["0", "0.02", "0.1 * x.size / 2**16"], ids=["quick", "fixed delay", "linear"])
def test_a_hang_past_a_16_bit_counter_is_not_taken_for_slowness(check, delay):
    source = f"""
    import time
    def square(x):
        if x.ndim == 1 and x.size > 1000:
            time.sleep(1000 if x.size >= 2**16 else {delay})
        return x * x
    """
    (finding,) = check(source, "square", timeout=1, shrink=False).findings
    assert finding.kind == "timeout"
