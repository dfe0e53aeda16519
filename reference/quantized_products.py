"""Matrix products and convolutions of quantised tensors: the plain op on the dequantised values.

Integers are multiplied as float64, which holds their sums exactly and is far quicker.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference import windows
from opcheck.reference.packing import unpacked
from opcheck.reference.quantization import codes, on_either_side, spread

from opcheck.core import dtypes
from opcheck.core.arrays import cast, float_format
from opcheck.oracle.halves import independent

Array = NDArray[Any]
Ints = tuple[int, ...]
_SMALLEST_NORMAL = 2.0**-126  # of float32: a term below it is rounded as coarsely as that number


def _or_zero(values: Array | None) -> Any:
    return 0.0 if values is None else values.astype(np.float64)


def _dequantized(x: Array, y: Array, x_scale: Array, y_scale: Array, block_size: int) -> tuple[Array, Array]:
    if block_size:
        x_scale, y_scale = spread(x_scale, (block_size,), x.shape), spread(y_scale, (block_size,) * 2, y.shape)
    return x * x_scale, y * y_scale


def scaled_mm(
    x: Array, y: Array, x_scale: Array, y_scale: Array, bias: Array | None, dtype: str, block_size: int
) -> Any:
    return np.matmul(*_dequantized(x, y, x_scale, y_scale, block_size)) + _or_zero(bias)


def scaled_terms(x: Array, y: Array, x_scale: Array, y_scale: Array, bias: Array | None, block_size: int) -> Any:
    return scaled_mm(abs(x), abs(y), abs(x_scale), abs(y_scale), abs(_or_zero(bias) + np.zeros(())), "", block_size)


def scaled_int8_mm(
    x: Array, y: Array, x_scale: Array, y_scale: Array, bias: Array | None, x_zero_point: Array | None, dtype: str
) -> Any:
    return ((x - _or_zero(x_zero_point)) @ y) * x_scale * y_scale + _or_zero(bias)


def scaled_int8_terms(
    x: Array, y: Array, x_scale: Array, y_scale: Array, bias: Array | None, x_zero_point: Array | None
) -> Any:
    """The zero point times a column's sum may be subtracted after the product."""
    return scaled_terms(abs(x) + abs(_or_zero(x_zero_point)), y, x_scale, y_scale, bias, 0)


class _Weights:
    """[out, in] matrices of the parts of `(codes - zero_point) * scale + offset`."""

    def __init__(self, weight: Array, scale: Array, zero_point: Any, offset: Any, group_size: int) -> None:
        def by_element(values: Any) -> Any:
            if not np.ndim(values):
                return values
            return spread(values, (group_size,), weight.shape) if group_size else values[:, None]

        # An int4 weight is in uint8, which has two codes in a byte and the zero point 8 unless another is given.
        is_packed = weight.dtype == np.uint8
        weight = unpacked(weight, 4) if is_packed else weight
        zero_point = 8.0 if is_packed and zero_point is None else _or_zero(zero_point)
        self.steps = weight.astype(np.float64) - by_element(zero_point)
        self.scale, self.offset = by_element(scale), by_element(_or_zero(offset))

    def values(self) -> Any:
        return self.steps * self.scale + self.offset

    def sizes(self) -> Any:
        return abs(self.steps * self.scale) + abs(self.offset)


def weight_matmul(
    x: Array, weight: Array, scale: Array, zero_point: Array | None, group_size: int, offset: Array | None = None
) -> Any:
    return x @ _Weights(weight, scale, zero_point, offset, group_size).values().T


def weight_terms(
    x: Array, weight: Array, scale: Array, zero_point: Array | None, group_size: int, offset: Array | None = None
) -> Any:
    sizes = _Weights(weight, scale, zero_point, offset, group_size).sizes()
    return abs(x) @ sizes.T + x.shape[-1] * _SMALLEST_NORMAL


def weight_sums(
    x: Array,
    weight: Array,
    scale: Array,
    zero_point: Array | None,
    group_size: int,
    narrowing: float,
    offset: Array | None = None,
) -> Any:
    """The scale may come before the sum or after it."""
    parts = _Weights(weight, scale, zero_point, offset, group_size)
    return np.where(np.isfinite(x), abs(x), 0) @ np.maximum(parts.sizes(), abs(parts.steps)).T * narrowing


def weight_roundings(
    x: Array,
    weight: Array,
    scale: Array,
    zero_point: Array | None,
    group_size: int,
    out: Array,
    eps: float,
    offset: Array | None = None,
) -> Any:
    """Tensor cores take the dequantised weights in 16 bits; other kernels round the sum before they scale it.

    Equal codes round alike, so their errors need not add up as independent ones do. What they do add up to is
    computed, for an offset that is added before the rounding or after it.
    """
    parts = _Weights(weight, scale, zero_point, offset, group_size)
    exact, sizes = parts.values(), parts.sizes()
    stored = independent(abs(x) @ sizes.T, np.sqrt((x * x) @ (sizes * sizes).T))
    for half in (name for name in dtypes.HALVES if float_format(name).eps == eps):
        for unrounded in (exact, cast(parts.steps * parts.scale, half).astype(np.float64) + parts.offset):
            stored = np.fmax(stored, abs(x @ (cast(unrounded, half).astype(np.float64) - exact).T) / (eps / 2))
    return stored + abs(out)


def _by_row(values: Array | None) -> Any:
    return _or_zero(values) if values is None else _or_zero(values).reshape(-1, 1)


def matmul_integer(x: Array, y: Array, x_zero_point: Array | None, y_zero_point: Array | None) -> Any:
    return (x.astype(np.float64) - _by_row(x_zero_point)) @ (y.astype(np.float64) - _or_zero(y_zero_point))


def _requantized(total: Array, scales: tuple[Array, Array, Array], zero_point: Array) -> list[Any]:
    """The codes, and then those at the ends of what float32 makes of the total times the first two over the third."""
    quotient = total * scales[0].reshape(()) * scales[1] / scales[2].reshape(())
    is_exact = abs(total) <= 2**24
    for scale in scales:
        is_exact = is_exact & (abs(np.frexp(scale)[0]) == 0.5)
    zero = zero_point.astype(np.float64).reshape(())
    return [codes(one, zero_point.dtype.name, zero) for one in (quotient, *on_either_side(quotient, 8, is_exact))]


def _calibrated(scale: Array, results: Array) -> Any:
    """The scale times a power of two, so that the results fill 8 bits and some saturate. Else most would, or be 0."""
    largest = abs(results).max(initial=0)
    return scale * 2 ** np.rint(np.log2(largest / scale / 128)) if largest else scale


def qlinear_matmul_scale(
    x: Array, x_scale: Array, x_zero_point: Array, y: Array, y_scale: Array, y_zero_point: Array, out_scale: Array
) -> Any:
    return _calibrated(out_scale, matmul_integer(x, y, x_zero_point, y_zero_point) * x_scale * y_scale)


def qlinear_matmul_answers(
    x: Array,
    x_scale: Array,
    x_zero_point: Array,
    y: Array,
    y_scale: Array,
    y_zero_point: Array,
    out_scale: Array,
    out_zero_point: Array,
) -> list[Any]:
    return _requantized(matmul_integer(x, y, x_zero_point, y_zero_point), (x_scale, y_scale, out_scale), out_zero_point)


def qlinear_matmul(*tensors: Array) -> Any:
    return qlinear_matmul_answers(*tensors)[0]


def conv_integer(
    input: Array,
    filter: Array,
    input_zero_point: Array | None,
    filter_zero_point: Array | None,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
    groups: int,
) -> Any:
    """The padding is a dequantised zero, which is the zero point's code."""
    taps = filter.astype(np.float64) - np.reshape(_or_zero(filter_zero_point), (-1, 1, 1, 1))
    image = input.astype(np.float64) - _or_zero(input_zero_point)
    return windows.convolve(image, taps, strides=strides, paddings=paddings, dilations=dilations, groups=groups)


def qlinear_conv_scale(
    input: Array,
    input_scale: Array,
    input_zero_point: Array,
    filter: Array,
    filter_scale: Array,
    filter_zero_point: Array,
    out_scale: Array,
    bias: Array | None,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
    groups: int,
) -> Any:
    total = conv_integer(input, filter, input_zero_point, filter_zero_point, strides, paddings, dilations, groups)
    total = total + np.reshape(_or_zero(bias), (-1, 1, 1))
    return _calibrated(out_scale, total * input_scale * filter_scale.reshape(-1, 1, 1))


def qlinear_conv_answers(
    input: Array,
    input_scale: Array,
    input_zero_point: Array,
    filter: Array,
    filter_scale: Array,
    filter_zero_point: Array,
    out_scale: Array,
    out_zero_point: Array,
    bias: Array | None,
    strides: Ints,
    paddings: Ints,
    dilations: Ints,
    groups: int,
) -> list[Any]:
    total = conv_integer(input, filter, input_zero_point, filter_zero_point, strides, paddings, dilations, groups)
    total = total + np.reshape(_or_zero(bias), (-1, 1, 1))
    return _requantized(total, (input_scale, filter_scale.reshape(-1, 1, 1), out_scale), out_zero_point)


def qlinear_conv(
    *tensors: Array, bias: Array | None, strides: Ints, paddings: Ints, dilations: Ints, groups: int
) -> Any:
    arguments: tuple[Any, ...] = (*tensors, bias, strides, paddings, dilations, groups)
    return qlinear_conv_answers(*arguments)[0]
