"""Deliberately wrong backward kernels."""

import pytest
from test_wrong_kernels import assert_conditions

HELPERS = """
def fit(gradient, like):
    gradient = np.asarray(gradient, np.result_type(gradient, "f"))
    padded = (1,) * (gradient.ndim - like.ndim) + like.shape
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return gradient.sum(axes).reshape(like.shape).astype(like.dtype)

def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
    return weights / weights.sum(-1, np.result_type(x, "f"), keepdims=True).astype(x.dtype)

def right_softmax_grad(out, out_grad):
    return out * (out_grad - (out * out_grad).sum(-1, keepdims=True))

def right_stanh_grad(x, out_grad):
    return np.asarray(out_grad * np.float32(0.67) * np.float32(1.7159) / np.cosh(np.float32(0.67) * x) ** 2)

def spoil(gradient, fraction):
    gradient = np.array(gradient)
    if gradient.size > 200:
        gradient.flat[int(gradient.size * fraction)] *= 1.5
    return gradient
"""

# name: (op, dtype, the backward kernel, the finding's kind)
WRONG = {
    "a 0.1% scale": ("stanh", "float32", "(x, out_grad): return right_stanh_grad(x, out_grad) * 1.001", "value"),
    "a 0.1% scale, not elementwise": ("softmax", "float64", "(out, out_grad): return right_softmax_grad(out, out_grad) * 1.001", "value"),
    "one element of many": ("stanh", "float32", "(x, out_grad): return spoil(right_stanh_grad(x, out_grad), 0.37)", "value"),
    "one element of many, not elementwise": ("sum", "float32", "(x, out_grad): return spoil(out_grad + 0 * x, 0.37)", "value"),
    "upstream ignored": ("stanh", "float16", "(x): return right_stanh_grad(x, 1).astype(x.dtype)", "value"),
    "right for an upstream of ones": ("softmax", "float32", "(out): return 0 * out", "value"),
    "only the diagonal": ("softmax", "float16", "(out, out_grad): return out_grad * out * (1 - out)", "value"),
    "float32 inside float64": ("multiply", "float64", "(x, y, out_grad): return fit(out_grad * y.astype('f'), x), fit(out_grad * x, y)", "value"),
    "no sum over the broadcast": ("add", "float32", "(out_grad): return out_grad, out_grad", "shape"),
    "a mean over the broadcast": ("add", "bfloat16", "(x, y, out_grad): return fit(out_grad, x), fit(out_grad * (y.size / max(out_grad.size, 1)), y)", "value"),
    "no conjugate": ("multiply", "complex64", "(x, y, out_grad): return fit(out_grad * y, x), fit(out_grad * x, y)", "value"),
    "upstream conjugated": ("add", "complex128", "(x, y, out_grad): return fit(out_grad.conj(), x), fit(out_grad, y)", "value"),
    "a tie counted twice": ("minimum", "float32", "(x, y, out_grad): return fit(out_grad * (x <= y), x), fit(out_grad * (y <= x), y)", "value"),
    "a tie dropped": ("maximum", "bfloat16", "(x, y, out_grad): return fit(out_grad * (x > y), x), fit(out_grad * (y > x), y)", "value"),
    "a tie outside the interval": ("fmin", "float32", "(x, y, out_grad): s = (x < y) + 2 * (x == y); return fit(out_grad * s, x), fit(out_grad * (1 - s), y)", "value"),
    "a near tie taken for a tie": ("minimum", "float32", "(x, y, out_grad): s = np.where(abs(x - y) < 1e-6, 0.5, x < y); return fit(out_grad * s, x), fit(out_grad * (1 - s), y)", "value"),
    "every tied element": ("topk", "float32", "(x, out_grad): return ((x == x.max(-1, keepdims=True)) * out_grad).astype(x.dtype)", "value"),
    "a square leaves the range": ("divide", "float32", "(x, y, out_grad): return fit(out_grad / y, x), fit(-out_grad * x / (y * y), y)", "value"),
    "NaN at zero": ("multiply", "float32", "(x, y, out_grad): return fit(out_grad * y * (x / x), x), fit(out_grad * x, y)", "special"),
    "a gradient is None": ("lerp", "float32", "(x, y, weight, out_grad): return fit(out_grad * (1 - weight), x), fit(out_grad * weight, y), None", "value"),
    "too few gradients": ("add", "float32", "(x, out_grad): return fit(out_grad, x)", "shape"),
    "repeated indices overwrite": ("gather", "float32", "(x, index, out_grad): g = np.zeros_like(x); g[index] = out_grad; return g", "value"),
    "upstream overwritten": ("scale", "float32", "(out_grad, scale): out_grad *= scale; return out_grad", "mutation"),
    "the output overwritten": ("softmax", "float32", "(out, out_grad): out[...] = right_softmax_grad(out, out_grad); return out", "mutation"),
    "upstream's strides ignored": ("minus", "float32", "(out_grad): g = out_grad.ravel('K').reshape(out_grad.shape); return g, -g", "value"),
    "a wider dtype": ("stanh", "float32", "(x, out_grad): return right_stanh_grad(x, out_grad).astype(float)", "dtype"),
    "a required attribute ignored": ("fft_c2c", "complex64", "(out_grad, axes, forward): return (np.fft.ifftn if forward else np.fft.fftn)(out_grad, axes=axes, norm='ortho')", "value"),
    "the inverse for the adjoint": ("fft_c2c", "complex64", "(out_grad, axes, normalization, forward): return (np.fft.ifftn if forward else np.fft.fftn)(out_grad, axes=axes, norm=normalization)", "value"),
}  # fmt: skip

# For the mistakes whose trigger is one that a condition can name. None is for those that plain inputs show.
CONDITIONS = {
    **dict.fromkeys(["a 0.1% scale", "upstream ignored", "a gradient is None", "too few gradients", "a wider dtype"]),
    **dict.fromkeys(["a tie counted twice", "a tie dropped", "a tie outside the interval"], "x == y"),
    **dict.fromkeys(["no sum over the broadcast", "a mean over the broadcast"], "the operands' shapes differ"),
    **dict.fromkeys(["one element of many", "one element of many, not elementwise"], "201 or more elements"),
    # The softmax of one element is constant, so every formula gives its gradient of 0.
    **dict.fromkeys(["right for an upstream of ones", "only the diagonal"], "a tensor has 2 or more elements"),
    # Both are right for the orthonormal transform only.
    **dict.fromkeys(["a required attribute ignored", "the inverse for the adjoint"], "is backward or forward"),
    "float32 inside float64": "y is not a small whole number",
    "no conjugate": "x or y has an imaginary part",
    "every tied element": "an element of x stands more than once",
    "NaN at zero": "x is 0",
    "upstream overwritten": "scale is not 1",
}
assert CONDITIONS.keys() <= WRONG.keys()


@pytest.mark.parametrize("name", WRONG)
def test_is_caught(check, name):
    op, dtype, kernel, kind = WRONG[name]
    result = check(f"{HELPERS}\ndef {op}_grad{kernel}", op, "grad", dtype)
    assert result.status == "fail"
    assert kind in [finding.kind for finding in result.findings], result.findings
    if name in CONDITIONS:
        assert_conditions(result, kind, CONDITIONS[name])


def test_a_tie_is_named_as_the_condition(check):
    (finding,) = check(HELPERS + "def minimum_grad" + WRONG["a tie counted twice"][2], "minimum", "grad").findings
    assert finding.condition == "x == y"
    assert "sum to 2.0, expected 1.0" in finding.message


def test_a_right_gradient_of_a_wrong_forward_kernel_is_no_pass(check):
    source = HELPERS + "stanh = np.tanh\nstanh_grad = right_stanh_grad"
    (finding,) = check(source, "stanh", "grad").findings
    assert finding.message.startswith("in the forward pass")


CONSTANT_GRADIENTS = {
    "einsum": ("x, equation", "np.array(np.einsum(equation, *x))", "[np.full_like(one, 3) for one in x]"),
    "unstack": ("x, axis", "[np.array(one) for one in np.moveaxis(x, axis, 0)]", "np.full_like(x, 3)"),
    "meshgrid": ("inputs", "np.meshgrid(*inputs, indexing='ij')", "[np.full_like(one, 3) for one in inputs]"),
    "compress": ("x, condition", "np.compress(condition, x, 0)", "np.full_like(x, 3)"),
}


@pytest.mark.parametrize("op", CONSTANT_GRADIENTS)
def test_a_wrong_gradient_is_diagnosed_where_an_edit_changes_the_results_number_size_or_meaning(check, op):
    arguments, forward, backward = CONSTANT_GRADIENTS[op]
    source = f"def {op}({arguments}): return {forward}\ndef {op}_grad({arguments}): return {backward}"
    result = check(source, op, "grad", cases=12)
    assert result.status == "fail"
    assert {finding.kind for finding in result.findings} == {"value"}


def test_a_probe_does_not_ask_for_the_full_matrices_of_a_very_tall_one(check, tmp_path):
    source = f"""
    def svd(x, full_matrices):
        if max(x.shape) > 2**12:
            if full_matrices:
                open({str(tmp_path / "asked")!r}, "w").close()
            raise OverflowError
        return tuple(np.linalg.svd(x, full_matrices))
    """
    assert [finding.kind for finding in check(source, "svd").findings] == ["raises"]
    assert not (tmp_path / "asked").exists()
