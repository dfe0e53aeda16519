"""Elementwise functions of one, three or many tensors, shifts, and the less common activations."""

from functools import reduce
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def negative(x: Array) -> Any:
    return -x


def positive(x: Array) -> Array:
    return x


def real(x: Array) -> Array:
    return x.real


def imag(x: Array) -> Array:
    return x.imag


def signbit(x: Array) -> Any:
    return np.signbit(x)


def exp2(x: Array) -> Any:
    return np.exp2(x)


def erfc(x: Array) -> Any:
    from scipy import special

    return special.erfc(x)


def nan_to_num(x: Array, nan: float, posinf: float, neginf: float, dtype_under_test: str) -> Array:
    largest = float(ml_dtypes.finfo(dtype_under_test).max)  # type: ignore[no-untyped-call]
    high, low = largest if posinf == np.inf else posinf, -largest if neginf == -np.inf else neginf
    return np.select([np.isnan(x), x == np.inf, x == -np.inf], [nan, high, low], x)


def bitcast(x: Array, dtype: str, dtype_under_test: str) -> Any:
    source, target = (getattr(ml_dtypes, name, name) for name in (dtype_under_test, dtype))
    return x.astype(source).view(target)


def has_payload(x: Array) -> Any:
    """A NaN other than the usual one, whose bits may have changed as it was widened."""
    if x.dtype.kind != "f":
        return x != x
    return np.isnan(x) & (abs(x).astype(np.float64).view(np.uint64) != np.float64(np.nan).view(np.uint64))


def xlogy(x: Array, y: Array) -> Array:
    return np.where((x == 0) & (y == y), 0, x * np.log(y))


def clip_tensor(x: Array, min: Array | None, max: Array | None) -> Array:
    x = x if min is None else np.where((x > min) | (x != x), x, min)
    return x if max is None else np.where((x < max) | (x != x), x, max)


def addcmul(x: Array, tensor1: Array, tensor2: Array, value: complex) -> Any:
    return x + value * tensor1 * tensor2


def addcmul_unjudged(x: Array, tensor1: Array, tensor2: Array, value: complex, smallest_normal: float) -> Any:
    """Infinity times a product that may have underflowed to zero, and a complex product with an infinite part."""
    if x.dtype == object:
        return False
    if np.iscomplexobj(x):
        return np.isinf(x) | np.isinf(tensor1) | np.isinf(tensor2)
    least = abs(value) * np.minimum(abs(tensor1), abs(tensor2))
    return (np.isinf(tensor1) | np.isinf(tensor2)) & (least > 0) & (least < smallest_normal)


def addcdiv(x: Array, tensor1: Array, tensor2: Array, value: float) -> Any:
    return x + value * tensor1 / tensor2


def add_n(x: list[Array]) -> Any:
    # A sum of 0-d arrays of Python integers would be a bare integer, which the next array narrows.
    return np.stack(np.broadcast_arrays(*x)).sum(0)


def mean_n(x: list[Array]) -> Any:
    return add_n(x) / len(x)


def sum_overflows(x: list[Array], narrowing: float, largest: float, eps: float) -> Any:
    """The sum overflows before it is divided."""
    return add_n([np.where(np.isfinite(one), abs(one), 0) for one in x]) * narrowing > largest * (1 - 4 * eps)


def maximum_n(x: list[Array]) -> Any:
    return reduce(lambda best, one: np.where((best > one) | (best != best), best, one), x)


def minimum_n(x: list[Array]) -> Any:
    return reduce(lambda best, one: np.where((best < one) | (best != best), best, one), x)


def _powers_of_two(y: Array) -> Any:
    """Past 64 places every bit has left."""
    return 2 ** np.where(y > 64, 64, y).astype(object)


def left_shift(x: Array, y: Array, dtype_under_test: str) -> Any:
    limits = np.iinfo(dtype_under_test)
    return (x * _powers_of_two(y) - limits.min) % 2**limits.bits + limits.min


def right_shift(x: Array, y: Array) -> Any:
    return x // _powers_of_two(y)


def celu(x: Array, alpha: float) -> Array:
    return np.where(x < 0, alpha * np.expm1(x / alpha), x)


def prelu(x: Array, alpha: Array) -> Array:
    return np.where(x < 0, alpha * x, x)


def thresholded_relu(x: Array, threshold: float, value: float) -> Array:
    return np.where(x > threshold, x, value)


def hardshrink(x: Array, threshold: float) -> Array:
    return np.where(abs(x) <= threshold, 0, x)


def hardmax(x: Array, axis: int) -> Any:
    is_largest = x == x.max(axis, keepdims=True, initial=-np.inf)
    return (is_largest & (is_largest.cumsum(axis) == 1)).astype(x.dtype)


def _value_and_gate(x: Array, axis: int) -> tuple[Array, Array, Array]:
    """The two halves, and the sigmoid of the second."""
    a, b = np.split(x, 2, axis)
    small = np.exp(-abs(b))
    return a, b, np.where(b < 0, small, 1) / (1 + small)


def glu(x: Array, axis: int) -> Any:
    a, _, gate = _value_and_gate(x, axis)
    return a * gate


def glu_scale(x: Array, axis: int, out: Array, eps: float, smallest_normal: float) -> Any:
    """The gate magnifies a rounding of b by b * (1 - gate), and may underflow before a scales it."""
    a, b, gate = _value_and_gate(x, axis)
    magnification = 1 + np.where(np.isfinite(b), abs(b) * (1 - gate), 0)
    return abs(out) * np.where(gate < smallest_normal, 1 / eps, magnification) + smallest_normal * abs(a)


def glu_stored(x: Array, axis: int, out: Array, smallest_normal: float) -> Any:
    """The gate, and one step towards it."""
    return 2 * (abs(out) + smallest_normal * abs(_value_and_gate(x, axis)[0]))


def glu_unjudged(x: Array, axis: int, smallest_normal: float) -> Any:
    """Infinity times a gate that is zero, or may have underflowed to zero."""
    a, _, gate = _value_and_gate(x, axis)
    return np.isinf(a) & (gate < smallest_normal)


def glu_cancelling_terms(x: Array, axis: int, out: Array, eps: float, smallest_normal: float) -> Array:
    """The gate's slope is gate * (1 - gate), from a rounded gate that may have been flushed."""
    a, _, gate = _value_and_gate(x, axis)
    lost = smallest_normal / eps * (gate < smallest_normal)
    return np.concatenate([lost, 4 * abs(out) + lost * abs(a)], axis)


def glu_gradient_stored(x: Array, axis: int, out: Array, out_grad: Array, smallest_normal: float) -> Array:
    """The saved gate, and each product on the way."""
    a, _, gate = _value_and_gate(x, axis)
    of_gate = abs(out) * (abs(1 - 2 * gate) + 3 * (1 - gate)) + 2 * smallest_normal * (1 + abs(a))
    return np.concatenate([abs(out_grad) * 2 * (gate + smallest_normal), abs(out_grad) * of_gate], axis)
