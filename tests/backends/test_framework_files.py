"""Kernel files that name a `FRAMEWORK`."""

# ruff: noqa: E501

import os

import pytest
from conftest import ROOT, check_backend

INTERPRETED = {"TRITON_INTERPRET": "1", "PYTHONPATH": os.environ.get("OPCHECK_TRITON", str(ROOT / ".venv-triton"))}
TORCH = 'import torch, opcheck\nFRAMEWORK = "torch"\n'
FUNCTION = """
class Stanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, scale_a, scale_b):
        ctx.slope = scale_a * scale_b / torch.cosh(scale_a * x) ** 2
        return scale_b * torch.tanh(scale_a * x)
    @staticmethod
    def backward(ctx, out_grad):
        return out_grad * ctx.slope * FACTOR, None, None
stanh = Stanh.apply
"""
CUSTOM_OP = """
@torch.library.custom_op("mine::stanh", mutates_args=())
def _op(x: torch.Tensor, scale_a: float) -> torch.Tensor:
    return 1.7159 * torch.tanh(scale_a * x)
def _keep(ctx, inputs, output):
    ctx.x, ctx.a = inputs
_op.register_autograd(lambda ctx, g: (FACTOR * g * 1.7159 * ctx.a / torch.cosh(ctx.a * ctx.x) ** 2, None), setup_context=_keep)
stanh = torch.ops.mine.stanh
"""
PADDLE = """
import paddle
FRAMEWORK = "paddle"
class stanh(paddle.autograd.PyLayer):
    @staticmethod
    def forward(ctx, x, scale_a, scale_b):
        ctx.slope = scale_a * scale_b / paddle.cosh(scale_a * x) ** 2
        return scale_b * paddle.tanh(scale_a * x)
    @staticmethod
    def backward(ctx, out_grad):
        return out_grad * ctx.slope * FACTOR
"""
JAX = """
import jax, jax.numpy as jnp, opcheck
FRAMEWORK = "jax"
@opcheck.kernel(ranks=1, broadcast=False, min_length=4, max_length=4)
@jax.custom_vjp
def multiply(x, y):
    return x * y
multiply.defvjp(lambda x, y: (x * y, (x, y)), lambda saved, g: (g * saved[1] * FACTOR, g * saved[0]))
"""
EXPLICIT = """
def stanh(x, scale_a, out): torch.mul(torch.tanh(scale_a * x), 1.7159, out=out)
def stanh_grad(x, out_grad, scale_a): return FACTOR * out_grad * 1.7159 * scale_a / torch.cosh(scale_a * x) ** 2
"""
SOURCES = {"Function": TORCH + FUNCTION, "custom op": TORCH + CUSTOM_OP, "own backward": TORCH + EXPLICIT}
SOURCES |= {"PyLayer": PADDLE, "custom_vjp": JAX}


@pytest.mark.parametrize("kind", SOURCES)
def test_the_frameworks_own_kinds_of_kernel_are_checked_unchanged(write, kind):
    """The same file is right in float32, and 0.1% off in float64."""
    factor = "(1.001 if '64' in str({}.dtype) else 1)".format(
        "g" if kind in ("custom op", "custom_vjp") else "out_grad"
    )
    path = write("kernels.py", SOURCES[kind].replace("FACTOR", factor))
    op = "multiply" if kind == "custom_vjp" else "stanh"
    right, wrong = check_backend(path, op, "grad", ("float32", "float64"), cases=40)
    assert (right.status, right.findings) == ("pass", [])
    assert right.cases > 30
    assert wrong.findings[0].message.startswith("x_grad")


def test_what_autograd_cannot_see_has_no_backward(check):
    assert check(TORCH + "def add(x, y): return (x + y).detach()", "add", "grad").status == "unsupported"


def test_guard_zones_hold_for_a_frameworks_tensors(check):
    kernel = "def sum(x, out): out.copy_(x.as_strided([x.numel() + 1], [1]).sum())"
    result = check(TORCH + "@opcheck.kernel(contiguous=True)\n" + kernel, "sum", cases=10)
    assert result.findings[0].message == "out depends on a read past the end of x"


def test_a_compiled_function_never_falls_back_to_eager(check):
    source = """
def wrong_when_late(graph, inputs, count=[]):
    count.append(1)
    return graph if len(count) < 11 else lambda *arguments: [result + 1 for result in graph(*arguments)]
@torch.compile(backend=wrong_when_late, dynamic=False)
def add(x, y): return x + y
"""
    assert check(TORCH + source, "add", cases=40, shrink=False).status == "fail"


def test_the_rms_norm_example():
    path = ROOT / "examples/torch_rms_norm/kernels.py"
    for result in check_backend(path, "rms_norm", "grad", ("bfloat16", "float32")):
        assert (result.status, result.limits["overwrites"]) == ("pass", ["out_grad"])


def test_the_example_fails_without_its_declaration(write):
    source = (ROOT / "examples/torch_rms_norm/kernels.py").read_text().replace(', overwrites="out_grad"', "")
    result = check_backend(write("kernels.py", source), "rms_norm", "grad", cases=5)
    assert result.findings[0].message == "the input out_grad was changed"


def test_an_unknown_framework(cli, write):
    write("k.py", 'FRAMEWORK = "troch"\ndef add(x, y): return x + y')
    assert cli("run", "add", "--backend", "k.py").is_misuse("did you mean 'torch'")


@pytest.mark.long
@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (("", ""), None),
        (("axis=0), mask=columns < n)", "axis=0))"), "past the end of out"),
        ((', mask=columns < n, other=-float("inf")', ""), "depends on a read past the end of x"),
    ],
)
def test_the_triton_example(cli, write, mistake, message):
    write("k.py", (ROOT / "examples/triton_kernel/kernels.py").read_text().replace(*mistake))
    run = cli("run", "softmax", "--backend", "k.py", "--dtype", "float32", "--json", "-", **INTERPRETED)
    assert run.code == bool(message)
    assert not message or any(message in finding["message"] for finding in run.findings)


@pytest.mark.long
def test_tritons_interpreter_is_blamed_for_bfloat16(cli, write):
    source = """
        import opcheck, triton, triton.language as tl
        FRAMEWORK = "torch"

        @triton.jit
        def product(x, y, out, n):
            places = tl.arange(0, 64)
            tl.store(out + places, tl.load(x + places, places < n) * tl.load(y + places, places < n), places < n)

        @opcheck.kernel(contiguous=True, broadcast=False, ranks=1, max_length=64)
        def multiply(x, y, out):
            product[(1,)](x, y, out, out.numel())
    """
    flags = ("--backend", write("k.py", source), "--dtype", "bfloat16", "--json", "-")
    run = cli("run", "multiply", *flags, **INTERPRETED)
    assert (run.code, run.findings) == (5, [])
    assert "Triton's interpreter" in run.results[0]["notes"][0]
