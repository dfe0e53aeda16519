"""Conversions between floats and low-precision codes. A code is given as its value, which the check casts exactly."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opcheck.core import dtypes
from opcheck.core.arrays import cast, float_format, integer_range

Array = NDArray[Any]
_EPS, _SMALLEST_NORMAL = 2.0**-23, 2.0**-126  # of float32, in which a right kernel divides
_E8M0_SMALLEST, _E8M0_LARGEST = 2.0**-127, 2.0**127

_ROUNDINGS: dict[str, Callable[[Array], Any]] = {
    "half_to_even": np.rint,
    "half_away_from_zero": lambda x: np.copysign(np.floor(abs(x) + 0.5), x),
    "half_up": lambda x: np.floor(x + 0.5),
    "towards_zero": np.trunc,
}


def _binade(x: Any) -> Any:
    """The power of two at or below each size."""
    return np.ldexp(0.5, np.frexp(x)[1])


def _is_power_of_two(x: Any) -> Any:
    return abs(np.frexp(x)[0]) == 0.5


def _largest(dtype: str) -> float:
    return integer_range(dtype)[1] if dtype in dtypes.INTEGERS else float_format(dtype).largest


def codes(x: Any, dtype: str, zero_point: Any = None, rounding: str = "half_to_even", saturate: bool = True) -> Any:
    """x in units of the scale, rounded to a dtype. Infinity stands for NaN too, in a dtype that has only that."""
    zero_point = 0 if zero_point is None else zero_point
    if dtype in dtypes.INTEGERS:
        return np.clip(_ROUNDINGS[rounding](x) + zero_point, *integer_range(dtype))
    form, x = float_format(dtype), np.where(zero_point == 0, x, x + zero_point)
    step = np.maximum(_binade(x), form.smallest_normal) * form.eps
    out = _ROUNDINGS[rounding](x / step) * step
    beyond = form.largest if saturate or form.bits == 4 else np.inf
    return np.where(abs(out) > form.largest, np.copysign(beyond, out), out)


def on_either_side(quotient: Any, roundings: int, is_exact: Any = False) -> list[Any]:
    """The ends of what float32 arithmetic makes of a quotient. They round apart only next to a tie."""
    margin = np.where(is_exact, 0, roundings * _EPS / 2)
    return [quotient * (1 - margin), quotient * (1 + margin)]


def spread(by_block: Array, blocks: tuple[int, ...], shape: tuple[int, ...]) -> Array:
    """Each block's value at its elements. `blocks` has the lengths on the last axes, with 0 for a whole axis."""
    for axis, block in enumerate(blocks, -len(blocks)):
        by_block = by_block.take(np.arange(shape[axis]) // block, axis) if block else by_block
    return by_block


def _absmax(x: Array, blocks: tuple[int, ...]) -> Array:
    sizes = abs(x)
    for axis, block in enumerate(blocks, -len(blocks)):
        if not block:
            sizes = sizes.max(axis, keepdims=True, initial=0)
        elif sizes.shape[axis]:
            sizes = np.maximum.reduceat(sizes, np.arange(0, sizes.shape[axis], block), axis)
    return sizes


def _along(values: Array | None, x: Array, axis: int, block_size: int = 0) -> Any:
    """A scale or a zero point, so that it broadcasts against x."""
    if values is None:
        return 0
    values = values.astype(np.float64)
    if block_size:
        return values.take(np.arange(x.shape[axis]) // block_size, axis)
    if values.size == 1:
        return values.reshape(())
    return values.reshape([values.size if one == axis % x.ndim else 1 for one in range(x.ndim)])


def _to_e8m0(x: Array, rounding: str, saturate: bool) -> Any:
    below = _binade(x)
    goes_up = {"down": False, "up": x > below, "nearest": x >= 1.5 * below}[rounding]
    out = np.where(np.isfinite(x) & (x != 0), np.where(goes_up, 2 * below, below), x)
    inside = np.clip(out, _E8M0_SMALLEST, _E8M0_LARGEST)
    return inside if saturate else np.where(inside == out, out, np.nan)


def downcast(x: Array, dtype: str, saturate: bool, rounding: str) -> Any:
    if dtype == dtypes.E8M0:
        return _to_e8m0(x, rounding, saturate)
    if dtype in dtypes.INTEGERS:
        whole = np.rint(x) if rounding == "nearest" else np.trunc(x)
        return codes(whole, dtype) if saturate else whole
    return codes(x, dtype, saturate=saturate)


def downcast_alternatives(x: Array, dtype: str, saturate: bool, rounding: str) -> list[Any]:
    """Hardware converts from float32, so a float64 is rounded twice.

    e8m0 has no zero to underflow to. Without saturation, what lies outside its range is NaN whether or not it would
    round into it, or below the range the smallest scale.
    """
    others = [downcast(x.astype(np.float32).astype(np.float64), dtype, saturate, rounding)]
    if dtype == dtypes.E8M0 and not saturate:
        others.append(np.where((x < _E8M0_SMALLEST) | (x > _E8M0_LARGEST), np.nan, others[0]))
        others.append(np.where(x < _E8M0_SMALLEST, _E8M0_SMALLEST, others[0]))
    return others


def downcast_unjudged(x: Array, dtype: str) -> Any:
    """e8m0 has no sign, and float4 no NaN."""
    return np.signbit(x) & (x == x) if dtype == dtypes.E8M0 else np.isnan(x) & (dtype == "float4_e2m1fn")


def quantize_linear(
    x: Array,
    scale: Array,
    zero_point: Array | None,
    dtype: str,
    axis: int,
    block_size: int,
    rounding: str,
    saturate: bool,
    zero_point_first: bool,
) -> Any:
    quotient, zero = x / _along(scale, x, axis, block_size), _along(zero_point, x, axis, block_size)
    if zero_point_first:
        quotient, zero = quotient + zero, 0
    return codes(quotient, dtype, zero, rounding, saturate)


def _quotients(x: Array, scale: Array, precision: int) -> list[Any]:
    """x / scale, x * (1 / scale) and a GPU's quick division are within 2 ulp, and exact under a power of two.

    Under a scale that x's own 16-bit dtype holds, ONNX divides in that dtype.
    """
    quotient = x / scale
    found = on_either_side(quotient, 4, _is_power_of_two(scale))
    for half in (name for name in dtypes.HALVES if float_format(name).precision == precision):
        found.append(np.where(cast(scale, half) == scale, cast(quotient, half).astype(np.float64), quotient))
    return found


def quantize_linear_alternatives(
    x: Array,
    scale: Array,
    zero_point: Array | None,
    dtype: str,
    axis: int,
    block_size: int,
    rounding: str,
    saturate: bool,
    zero_point_first: bool,
    precision: int,
) -> list[Any]:
    quotients, zero = (
        _quotients(x, _along(scale, x, axis, block_size), precision),
        _along(zero_point, x, axis, block_size),
    )
    if zero_point_first:  # and that sum is a float32
        quotients, zero = [(one + zero).astype(np.float32).astype(np.float64) for one in quotients], 0
    return [codes(one, dtype, zero, rounding, saturate) for one in quotients]


def dequantize_linear(x: Array, scale: Array, zero_point: Array | None, dtype: str, axis: int, block_size: int) -> Any:
    return (x - _along(zero_point, x, axis, block_size)) * _along(scale, x, axis, block_size)


def _on_the_grid(quotient: Any, scale: Any, zero_point: Any, quant_min: int, quant_max: int) -> Any:
    return (np.clip(np.rint(quotient) + zero_point, quant_min, quant_max) - zero_point) * scale


def fake_quantize(x: Array, scale: Array, zero_point: Array, axis: int, quant_min: int, quant_max: int) -> Any:
    scale = _along(scale, x, axis)
    return _on_the_grid(x / scale, scale, _along(zero_point, x, axis), quant_min, quant_max)


def fake_quantize_alternatives(
    x: Array, scale: Array, zero_point: Array, axis: int, quant_min: int, quant_max: int
) -> list[Any]:
    """A 16-bit result is rounded to float32 first."""
    scale, zero_point = _along(scale, x, axis), _along(zero_point, x, axis)
    quotients = on_either_side(x / scale, 4, _is_power_of_two(scale))
    results = [_on_the_grid(one, scale, zero_point, quant_min, quant_max) for one in quotients]
    return results + [one.astype(np.float32) for one in results]


def _past_the_range(x: Array, scale: Array, zero_point: Array, axis: int, quant_min: int, quant_max: int) -> Any:
    """In steps of the grid. It is negative inside."""
    place = x / _along(scale, x, axis) + _along(zero_point, x, axis)
    return np.maximum(quant_min - place, place - quant_max)


def straight_through(x: Array, scale: Array, zero_point: Array, axis: int, quant_min: int, quant_max: int) -> Any:
    """The rounding counts as the identity, and the clipping does not."""
    return np.where(_past_the_range(x, scale, zero_point, axis, quant_min, quant_max) < 0.25, x, 0.0)


def rounds_into_the_range(x: Array, scale: Array, zero_point: Array, axis: int, quant_min: int, quant_max: int) -> Any:
    """There the gradient passes if x is rounded first, and not if it is clipped first. The values are the same."""
    return abs(_past_the_range(x, scale, zero_point, axis, quant_min, quant_max) - 0.25) <= 0.25 + 2**-10


def _uint8_grid(x: Array) -> tuple[Any, Any]:
    """The scale, and the zero point before it is rounded."""
    low, high = x.min(initial=0), x.max(initial=0)
    scale = (high - low) / 255 if high != low else np.float64(1)
    return scale, -low / scale


def dynamic_quantize_linear(x: Array) -> Any:
    scale, zero = _uint8_grid(x)
    return codes(x / scale, "uint8", np.rint(zero)), scale, np.rint(zero)


def dynamic_zero_points(x: Array) -> list[Any]:
    """A difference, a division by 255 and a division by the scale, each of the last two maybe by a reciprocal."""
    return [np.rint(one) for one in on_either_side(_uint8_grid(x)[1], 8)]


def dynamic_codes(x: Array, zero_points: list[Any] | None = None) -> list[Any]:
    quotients = on_either_side(x / _uint8_grid(x)[0], 8)
    return [codes(one, "uint8", zero) for one in quotients for zero in zero_points or dynamic_zero_points(x)]


def has_no_uint8_grid(x: Array) -> Any:
    """The range is no float32, or the scale has lost digits to underflow."""
    scale = _uint8_grid(x)[0]
    return not _SMALLEST_NORMAL <= scale <= float_format("float32").largest / 255


def verify_dynamic_quantize_linear(x: Array, out: Array, zero_point: Array) -> Any:
    """A symmetric range puts the zero point on a tie. Either side is right, but the codes must be on that side."""
    if not has_no_uint8_grid(x) and zero_point in dynamic_zero_points(x):
        low, high = dynamic_codes(x, [zero_point])
        yield "out", (out != low) & (out != high), f"does not go with the zero point {zero_point}"


def _blocks(block_size: int, block_rows: int) -> tuple[int, ...]:
    return (block_size,) if block_rows == 1 else (block_rows, block_size)


def _absmax_scale(x: Array, dtype: str, block_size: int, block_rows: int, epsilon: float) -> tuple[Any, Any]:
    """By block, and at each element."""
    blocks = _blocks(block_size, block_rows)
    scale = np.maximum(_absmax(x, blocks), epsilon) / _largest(dtype)
    return scale, spread(scale, blocks, x.shape)


def quantize_absmax(x: Array, dtype: str, block_size: int, block_rows: int, epsilon: float) -> Any:
    scale, each = _absmax_scale(x, dtype, block_size, block_rows, epsilon)
    return codes(np.where(x == 0, x, x / each), dtype), scale


def absmax_alternatives(x: Array, dtype: str, block_size: int, block_rows: int, epsilon: float) -> list[Any]:
    """Two divisions, each maybe by a reciprocal."""
    each = _absmax_scale(x, dtype, block_size, block_rows, epsilon)[1]
    return [codes(one, dtype) for one in on_either_side(np.where(x == 0, x, x / each), 8)]


def has_no_absmax_scale(x: Array, dtype: str, block_size: int, block_rows: int, epsilon: float) -> Any:
    """The block is not finite, or its scale has lost digits to underflow."""
    each = _absmax_scale(x, dtype, block_size, block_rows, epsilon)[1]
    return ~np.isfinite(each) | ((each < _SMALLEST_NORMAL) & (each > 0))


def quantize_mx(x: Array, dtype: str, block_size: int, scale_rounding: str) -> Any:
    absmax, largest = _absmax(x, (block_size,)), _largest(dtype)
    if scale_rounding == "floor":
        scale = _to_e8m0(absmax / _binade(np.float64(largest)), "down", True)
    else:
        scale = _to_e8m0(absmax / largest, "up", True)
    return codes(x / spread(scale, (block_size,), x.shape), dtype), scale


def _is_undecided(x: Array, dtype: str, block_size: int, scale_rounding: str) -> Any:
    """By block. The standard leaves infinity open, and a float32 quotient may be rounded down to a power of two."""
    absmax = _absmax(x, (block_size,))
    excess = 2 * np.frexp(absmax / _largest(dtype))[0] - 1
    return np.isinf(absmax) | ((scale_rounding == "ceil") & (excess > 0) & (excess <= 2 * _EPS))


def mx_scale_unjudged(x: Array, dtype: str, block_size: int, scale_rounding: str) -> Any:
    """Zeros are zeros under any scale."""
    return _is_undecided(x, dtype, block_size, scale_rounding) | (_absmax(x, (block_size,)) == 0)


def mx_codes_unjudged(x: Array, scale: Array, dtype: str, block_size: int, scale_rounding: str) -> Any:
    """A NaN scale makes its whole block NaN, whatever the codes are."""
    return spread(_is_undecided(x, dtype, block_size, scale_rounding) | np.isnan(scale), (block_size,), x.shape)


def dequantize_mx(x: Array, scale: Array, dtype: str, block_size: int) -> Any:
    return x * spread(scale, (block_size,), x.shape)
