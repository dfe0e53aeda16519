"""`gradcheck --forward-mode`, on the frameworks and on kernel files with a derivative rule of their own."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import result_of

from opcheck.cases.files import case_from_json
from opcheck.spec.catalogue import Catalogue

TORCH = """
import torch
FRAMEWORK = "torch"

class Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, y):
        ctx.save_for_forward(x, y)
        ctx.save_for_backward(x, y)
        return x * y

    @staticmethod
    def backward(ctx, upstream):
        x, y = ctx.saved_tensors
        return (upstream * y.conj()).sum_to_size(x.shape), (upstream * x.conj()).sum_to_size(y.shape)

    @staticmethod
    def jvp(ctx, x_tangent, y_tangent):
        x, y = ctx.saved_tensors
        return x_tangent * y + x * y_tangent

def multiply(x, y):
    return Product.apply(x, y)
"""
JAX = """
import jax
FRAMEWORK = "jax"

@jax.custom_jvp
def softmax(x):
    return jax.nn.softmax(x)

@softmax.defjvp
def _softmax_jvp(primals, tangents):
    out = jax.nn.softmax(*primals)
    return out, out * (tangents[0] - (out * tangents[0]).sum(-1, keepdims=True))
"""


@pytest.mark.parametrize(
    ("backend", "op", "dtype"),
    [
        ("torch", "multiply", "complex64"),
        ("torch", "relu", "bfloat16"),
        ("torch", "topk", "float32"),
        ("torch", "concat", "float64"),
        ("torch", "fill", "float32"),
        ("torch", "masked_select", "float32"),  # whose length the values decide
        ("jax", "cumsum", "float32"),
    ],
)
def test_a_frameworks_rule_passes(kernel_for, backend, op, dtype):
    result = result_of(kernel_for(backend), Catalogue().get(op), "jvp", dtype)
    assert (result.status, result.findings) == ("pass", [])
    assert result.unresolved < 0.1


@pytest.mark.parametrize(
    ("source", "op", "dtype", "old", "new", "status"),
    [
        (TORCH, "multiply", "complex64", "", "", "pass"),
        (TORCH, "multiply", "complex64", "x_tangent * y +", "x_tangent * y.conj() +", "fail"),
        (TORCH, "multiply", "float32", "x * y_tangent", "1.001 * x * y_tangent", "fail"),
        (TORCH, "multiply", "float32", "def jvp", "def no_jvp", "unsupported"),
        (JAX, "softmax", "float32", "", "", "pass"),
        (JAX, "softmax", "float32", "(out * tangents[0]).sum", "tangents[0].mean", "fail"),
    ],
    ids=["right", "conjugated", "0.1% off", "no rule", "right in JAX", "unweighted mean"],
)
def test_a_kernels_own_rule_is_judged(check, source, op, dtype, old, new, status):
    result = check(source.replace(old, new), op, "jvp", dtype, cases=8, shrink=False)
    assert result.status == status
    assert {name for finding in result.findings for name in finding.subjects} <= {"out_tangent"}


@pytest.mark.long
def test_a_wrong_rule_beside_a_right_backward_is_shrunk_and_replays(cli, write):
    kernel = write("k.py", TORCH.replace(" + x * y_tangent", " + 0 * x"))
    flags = ("--dtype", "float32", "--cases", 9, "--backend", kernel, "--json", "-")
    run = cli("gradcheck", "multiply", "--forward-mode", *flags)
    assert [(result["check"], result["status"]) for result in run.results] == [("grad", "pass"), ("jvp", "fail")]
    assert "y_tangent = " in run.err
    case = run.findings[0]["file"]
    script = write("script.py", cli("replay", case, "--backend", kernel, "--script").out)
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 1
    write("k.py", TORCH)
    assert subprocess.run([sys.executable, script], capture_output=True).returncode == 0


def test_terms_that_cancel_in_a_right_tangent_are_allowed_for(kernel_for):
    x, tangent = ({"x": {"dtype": "float32", "shape": [2], "values": one}} for one in ([1.9, 2], [2, 3]))
    typed = {"op": "layer_norm", "check": "jvp", "inputs": x, "directions": tangent}
    spec, case = case_from_json(typed, Catalogue().get, Path())
    assert result_of(kernel_for("torch"), spec, "jvp", "float32", (case,)).status == "pass"


def test_a_backend_without_forward_mode_says_so(cli):
    run = cli("gradcheck", "tanh", "--forward-mode", "--dtype", "float32", "--json", "-")
    assert [(result["check"], result["status"]) for result in run.results] == [("grad", "pass"), ("jvp", "unsupported")]
