"""Exponentials, roots, and the trigonometric and hyperbolic functions."""

import math
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import widening
from opcheck.core.arrays import Array

exp = widening(lambda x: np.exp(x))
exp_grad = widening(lambda out, out_grad: out_grad * out.conj())


@widening
def expm1(x: Array) -> Any:
    if x.dtype.kind != "c":
        return np.expm1(x)
    # NumPy's multiplies infinity by zero where C's exp does not.
    return np.where(np.isfinite(x) & (x.real < 1), np.expm1(x), np.exp(x) - 1)


expm1_grad = widening(lambda x, out_grad: out_grad * np.exp(x.conj()))

log = widening(lambda x: np.log(x))
log_grad = widening(lambda x, out_grad: out_grad / x.conj())


@widening
def log1p(x: Array) -> Any:
    if x.dtype.kind != "c":
        return np.log1p(x)
    # Kahan's correction for the rounding of the sum. Subtracting keeps the sign of a zero imaginary part.
    rounded = x - complex(-1, 0)
    near = np.where(abs(x) < np.finfo(x.dtype).eps, x, np.log(rounded) * (x / (rounded - 1)))
    return np.where(abs(x) < 0.5, near, np.log(rounded))


log1p_grad = widening(lambda x, out_grad: out_grad / (1 + x.conj()))

log2 = widening(lambda x: np.log2(x))
log2_grad = widening(lambda x, out_grad: out_grad / math.log(2) / x.conj())

log10 = widening(lambda x: np.log10(x))
log10_grad = widening(lambda x, out_grad: out_grad / math.log(10) / x.conj())

sqrt = widening(lambda x: np.sqrt(x))
sqrt_grad = widening(lambda out, out_grad: out_grad / (2 * out.conj()))

rsqrt = widening(lambda x: 1 / np.sqrt(x))
rsqrt_grad = widening(lambda x, out_grad: (-0.5 * out_grad.conj() / np.sqrt(x) / x).conj())

reciprocal = widening(lambda x: 1 / x)
reciprocal_grad = widening(lambda out, out_grad: -out_grad * out.conj() * out.conj())

square = widening(lambda x: np.square(x))
square_grad = widening(lambda x, out_grad: 2 * out_grad * x.conj())

sin = widening(lambda x: np.sin(x))
sin_grad = widening(lambda x, out_grad: out_grad * np.cos(x.conj()))

cos = widening(lambda x: np.cos(x))
cos_grad = widening(lambda x, out_grad: -out_grad * np.sin(x.conj()))

tan = widening(lambda x: np.tan(x))
tan_grad = widening(lambda out, out_grad: out_grad * (1 + out.conj() ** 2))

asin = widening(lambda x: np.arcsin(x))
asin_grad = widening(lambda x, out_grad: (out_grad.conj() / np.sqrt(1 - x) / np.sqrt(1 + x)).conj())

acos = widening(lambda x: np.arccos(x))
acos_grad = widening(lambda x, out_grad: (-out_grad.conj() / np.sqrt(1 - x) / np.sqrt(1 + x)).conj())

atanh = widening(lambda x: np.arctanh(x))
atanh_grad = widening(lambda x, out_grad: (out_grad.conj() / (1 - x) / (1 + x)).conj())

atan = widening(lambda x: np.arctan(x))
atan_grad = widening(lambda x, out_grad: atanh_grad(1j * x, out_grad) if x.dtype.kind == "c" else out_grad / (1 + x**2))

sinh = widening(lambda x: np.sinh(x))
sinh_grad = widening(lambda x, out_grad: out_grad * np.cosh(x.conj()))

cosh = widening(lambda x: np.cosh(x))
cosh_grad = widening(lambda x, out_grad: out_grad * np.sinh(x.conj()))

tanh = widening(lambda x: np.tanh(x))
tanh_grad = widening(lambda out, out_grad: out_grad * (1 - out.conj() ** 2))

asinh = widening(lambda x: np.arcsinh(x))
asinh_grad = widening(
    lambda x, out_grad: asin_grad(1j * x, out_grad) if x.dtype.kind == "c" else out_grad / np.hypot(x, 1)
)

acosh = widening(lambda x: np.arccosh(x))
acosh_grad = widening(lambda x, out_grad: (out_grad.conj() / np.sqrt(x - 1) / np.sqrt(x + 1)).conj())
