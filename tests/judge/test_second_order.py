"""`OP_double_grad` in a kernel file, right and wrong."""

import pytest
from test_wrong_gradients import HELPERS

MULTIPLY = """
def multiply_double_grad(x, y, out_grad, x_grad_grad, y_grad_grad):
    x_grad, y_grad = out_grad * y_grad_grad.conj(), out_grad * x_grad_grad.conj()
    return fit(x_grad, x), fit(y_grad, y), x_grad_grad * y + x * y_grad_grad
"""
SOFTMAX = """
def softmax_double_grad(out, out_grad, x_grad_grad):
    centred = lambda values: values - (out * values).sum(-1, keepdims=True)
    return out * centred(centred(out_grad) * centred(x_grad_grad)), out * centred(x_grad_grad)
"""


@pytest.mark.parametrize(
    ("op", "dtype", "source"),
    [("multiply", "complex64", MULTIPLY), ("softmax", "float32", SOFTMAX), ("softmax", "float64", SOFTMAX)],
    ids=["multiply", "softmax in float32", "softmax in float64"],
)
def test_a_right_kernel_passes(check, op, dtype, source):
    result = check(HELPERS + source, op, "grad2", dtype)
    assert (result.status, result.findings) == ("pass", [])
    assert result.unresolved < 0.1


@pytest.mark.parametrize(
    ("op", "dtype", "old", "new", "subject"),
    [
        ("multiply", "complex64", "y_grad_grad.conj()", "y_grad_grad", "x_grad2"),
        ("multiply", "float16", " + x * y_grad_grad", " + 0 * x", "out_grad_grad"),
        ("multiply", "float32", "fit(y_grad, y)", "fit(y_grad * 1.001, y)", "y_grad2"),
        ("softmax", "float32", "centred(centred(out_grad) *", "centred(out_grad *", "x_grad2"),
        ("softmax", "float64", ", out * centred(x_grad_grad)", ", out * centred(x_grad_grad) * 1.001", "out_grad_grad"),
    ],
)
def test_a_wrong_kernel_fails_in_that_gradient_only(check, op, dtype, old, new, subject):
    result = check(HELPERS + (MULTIPLY + SOFTMAX).replace(old, new), op, "grad2", dtype)
    assert result.status == "fail"
    assert {name for finding in result.findings for name in finding.subjects} == {subject}


def test_a_second_order_finding_replays(cli, write):
    flags = ("--backend", write("k.py", HELPERS + MULTIPLY.replace(".conj()", "")), "--json", "-")
    run = cli("gradcheck", "multiply", "--order", 2, "--dtype", "complex64", "--cases", 5, *flags)
    assert [(result["check"], result["status"]) for result in run.results] == [
        ("grad", "unsupported"),
        ("grad2", "fail"),
    ]
    assert cli("replay", run.findings[0]["file"], *flags).findings[0]["message"] == run.findings[0]["message"]


@pytest.mark.long
def test_numpy_has_second_order_for_the_smooth_elementwise_ops(cli):
    run = cli("gradcheck", "elementwise", "stanh", "--order", 2, "--dtype", "float32", "--strict", "--json", "-")
    assert run.code == 0, run.err
    passed = {result["op"] for result in run.results if (result["check"], result["status"]) == ("grad2", "pass")}
    assert passed == {"add", "subtract", "minus", "multiply", "divide", "pow", "scale", "lerp", "stanh"}
