"""Recipes for the values of a tensor. The strata name them; none knows of an op."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, FloatFormat, cast, every_code, float_format, integer_range

NAN, INF = math.nan, math.inf
_WIDE = 256  # of a range of integers, on each side of zero


@cache
def edge_values(dtype: str) -> tuple[Any, ...]:
    """The values that get cases of their own, most telling first."""
    if dtype == "bool":
        return (False, True)
    if dtype in dtypes.INTEGERS:
        low, high = integer_range(dtype)
        return tuple(dict.fromkeys(value for value in (low, high, 0, -1) if value >= low))
    form = float_format(dtype)
    values = (NAN, INF, -INF, 0.0, -0.0, form.smallest_subnormal, form.largest, -form.largest)
    if dtype in dtypes.LOW_FLOATS:  # which lack some of them
        return tuple(value for value in values if repr(float(cast(value, dtype))) == repr(value))
    return values


@cache
def special_values(dtype: str) -> Array:
    """The values of which every pairing across operands is tried."""
    if dtype in dtypes.LOW:
        return every_code(dtype)
    values: list[Any] = list(edge_values(dtype))
    if dtype in dtypes.INTEGERS:
        low, high = integer_range(dtype)
        bits = high.bit_length()
        sizes = [
            1,
            2,
            3,
            7,
            bits - 1,
            bits,
            math.isqrt(high),
            high // 3,
            high // 2,
            high // 2 + 1,
            high - 1,
            high,
        ]
        sizes += [2**power + odd for power in (11, 24, 31, 32, 53) for odd in (1, 3)]
        values += [value for size in sizes for value in (size, -size) if low <= value <= high]
        return np.array(list(dict.fromkeys(values)), NUMPY_DTYPES[dtype])
    if dtype in dtypes.COMPLEX:
        parts = cast([*values[:7], 1.0, -2.5], dtypes.real_part(dtype))
        return _complex(np.repeat(parts, len(parts)), np.tile(parts, len(parts)), dtype)
    if dtype in dtypes.FLOATS:
        form = float_format(dtype)
        magnitudes = [form.smallest_normal, form.smallest_normal * 0.75, 0.5, 1.0, 2.0, 3.0, 0.1, 1 + form.eps]
        values += [-form.smallest_subnormal, *(value for size in magnitudes for value in (size, -size))]
    return cast(values, dtype)


@cache
def python_numbers(dtype: str) -> tuple[Any, ...]:
    """Numbers for a Scalar attribute or a Python operand, not rounded to the dtype but inside its range."""
    whole = (0, 1, -1, 2, 3, -7, 100, 2**24 + 1, 2**53 + 1)
    if dtype not in dtypes.INEXACT:
        low, high = integer_range(dtype)
        return tuple(number for number in whole if low <= number <= high)
    numbers = (0.0, 1.0, -1.0, 2.0, 3.0, 0.5, 0.1, -2.5, 1 / 3, 0.001, 1000.1, 2.0**24 + 1)
    return tuple(number for number in numbers if number < float_format(dtype).largest)


def _complex(real: Array, imaginary: Array, dtype: str) -> Array:
    # real + 1j * imaginary would turn an infinite part into NaN.
    result = np.empty(real.shape, NUMPY_DTYPES[dtype])
    result.real, result.imag = cast(real, dtypes.real_part(dtype)), cast(imaginary, dtypes.real_part(dtype))
    return result


@dataclass
class Draw:
    """What a recipe has to work with."""

    rng: np.random.Generator
    dtype: str
    size: int
    common: float  # in [0, 1), and the same for all the operands of a case

    @property
    def form(self) -> FloatFormat:
        return float_format(self.dtype)

    def uniform(self, low: float, high: float) -> Array:
        # What `rng.uniform` gives, which takes longer over its arguments than over a small tensor.
        values = self.rng.random(self.size)
        if high - low != 1:
            values *= float(high) - float(low)
        if low:
            values += float(low)
        return values

    def whole(self, low: int, high: int) -> Array:
        return np.floor(self.uniform(low, high + 1))

    def signs(self) -> Array:
        return np.copysign(1.0, self.uniform(-0.5, 0.5))

    def pick(self, options: Any) -> Array:
        return np.asarray(options).take(self.uniform(0, len(options)).astype(np.intp), mode="clip")

    def ordinary(self) -> Array:
        values = self.rng.standard_normal(self.size)
        values += values
        return values

    def log_uniform(self, low: float, high: float) -> Array:
        return self.signs() * np.minimum(np.exp2(self.uniform(math.log2(low), math.log2(high))), high)

    def shared(self, *options: Any) -> Any:
        return options[int(self.common * len(options))]


def _thresholds(draw: Draw) -> Array:
    """Around the arguments at which exp overflows, underflows, or is lost beside 1."""
    forms = (draw.form, float_format("float32"))
    limits = [(form.largest, form.smallest_normal, form.smallest_subnormal, form.eps) for form in forms]
    centres = draw.pick(np.log(limits).ravel()) * draw.pick([1, 1, -1, -1, 0.5, -0.5])
    return np.asarray(centres + draw.uniform(-1, 1))


def _neighbours(draw: Draw) -> Array:
    """Ties and values an ulp or two apart, which a comparison in lower precision cannot tell apart."""
    return np.asarray(draw.shared(1.0, -1.5, 1024.0, 0.09375) * (1 + draw.form.eps * draw.whole(0, 3)))


def _few_bits(draw: Draw) -> Array:
    """The values of narrower formats, the ties between them, and what lies an ulp to either side."""
    exponents = np.where(draw.uniform(0, 1) < 0.7, draw.whole(-5, 5), draw.whole(-19, 12))
    return np.asarray(draw.whole(-32, 32) * np.exp2(exponents) * (1 + draw.form.eps * draw.pick([0, 0, 0, 1, -1])))


def _scales(draw: Draw) -> Array:
    """A quotient is exactly on a tie only under a power of two. 16-bit floats hold a scale of 8 bits."""
    bits = draw.shared(1, 1, 8, 53, 53)
    return np.asarray(np.floor(draw.uniform(1, 2) * 2.0 ** (bits - 1)) * np.exp2(draw.whole(-6, 1) + 1 - bits))


def _float_codes(draw: Draw) -> Array:
    """As scaled data has them. A scale of e8m0 is no data input, so no stratum would give it its special values."""
    values = draw.ordinary() * min(draw.form.largest / 4, 100) * np.exp2(-draw.whole(0, 6))
    is_special = (draw.dtype == dtypes.E8M0) & (draw.uniform(0, 1) < 0.1)
    return np.where(is_special, draw.pick(edge_values(draw.dtype)), values)


def _inner(form: FloatFormat) -> float:
    """The edge of the range in which gradients, which square and invert their inputs, can be judged."""
    return float(form.largest**0.85)


_FLOAT_RECIPES: dict[str, Callable[[Draw], Array]] = {
    "ordinary": Draw.ordinary,
    "positive": lambda d: d.uniform(0.1, 4),
    "one-sign": lambda d: d.uniform(0.5, 2.3),  # a mean far from a power of two, at which a stalled total ends
    "spaced": lambda d: (d.rng.permutation(d.size) + 0.25) * (8 / max(d.size, 1)) - 4,
    "unit": lambda d: d.uniform(-1, 1),
    "whole": lambda d: d.whole(-3, 3),
    "decimal": lambda d: d.whole(-40, 40) / d.pick([1, 2, 10, 10]),
    "moderate": lambda d: d.log_uniform(2**-10, 2**12),
    "quotients": lambda d: np.rint(d.log_uniform(1, min(2.0 ** (d.form.precision + 3), d.form.largest))),
    "log-uniform": lambda d: d.log_uniform(d.form.smallest_subnormal, d.form.largest),
    "huge": lambda d: d.log_uniform(d.form.largest / 16, d.form.largest),
    "tiny": lambda d: d.log_uniform(d.form.smallest_normal / 16, d.form.smallest_normal * 16),
    "root-huge": lambda d: d.log_uniform(d.form.largest**0.5 / 8, d.form.largest**0.5 * 8),
    "root-tiny": lambda d: d.log_uniform(d.form.smallest_subnormal**0.5, d.form.smallest_normal**0.5 * 4),
    "wide": lambda d: d.log_uniform(1 / _inner(d.form), _inner(d.form)),
    "cube-wide": lambda d: d.log_uniform(_inner(d.form) ** (-1 / 3), _inner(d.form) ** (1 / 3)),
    "large": lambda d: d.ordinary() * _inner(d.form) ** (0.65 + 0.25 * d.common),
    "small": lambda d: d.ordinary() / _inner(d.form) ** (0.65 + 0.25 * d.common),
    "near-one": lambda d: d.pick([1, 1, 1, -1]) + d.log_uniform(d.form.eps, 0.25),
    "thresholds": _thresholds,
    "spread": lambda d: d.uniform(-1, 1) * d.shared(20, 60, 150, 900),
    "offset": lambda d: d.ordinary() + d.shared(120, 1000, 10000),
    "negative-offset": lambda d: d.ordinary() - d.shared(120, 1000, 10000),
    "offset-ties": lambda d: d.whole(0, 2) * 2 + d.shared(1, -1) * 2.0 ** (d.form.precision - 1),
    "neighbours": _neighbours,
    # Their squares agree in nearly all of their bits.
    "close": lambda d: d.shared(3.3, -47.0, 0.7) * (1 + d.form.eps**0.6 * d.ordinary()),
    "constant": lambda d: np.full(d.size, d.shared(0.1, -0.7)),
    "sparse": lambda d: d.ordinary() * (d.uniform(0, 1) < 0.7),
    "few-bits": _few_bits,
    "scales": _scales,
    "small-scales": lambda d: _scales(d) / 32,
    "codes": _float_codes,
    "zero-points": lambda d: np.zeros(d.size),
    "ones": lambda d: np.ones(d.size),
    "zero": lambda d: np.zeros(d.size),
    "upstream": lambda d: d.signs() * d.uniform(0.5, 2),
}


def _bits(draw: Draw, count: int) -> Array:
    """Integers of up to `count` bits, every length as likely as another, and of either sign."""
    shifts = (64 - draw.whole(1, max(count, 1))).astype(np.uint64)
    return _signed(draw, draw.rng.bit_generator.random_raw(draw.size) >> shifts)


def _below(draw: Draw, limit: int) -> Array:
    """Integers in the top quarter under the limit, odd ones among them."""
    limit = max(limit, 1)
    return np.asarray(np.uint64(limit) - draw.rng.bit_generator.random_raw(draw.size) % np.uint64(limit // 4 + 1))


def _signed(draw: Draw, sizes: Array) -> Array:
    return sizes.astype(np.int64) * draw.signs().astype(np.int64) if draw.dtype in dtypes.SIGNED else sizes


def _small(draw: Draw, low: int, high: int) -> Array:
    return draw.whole(max(low, integer_range(draw.dtype)[0]), min(high, _top(draw)))


def _top(draw: Draw) -> int:
    return integer_range(draw.dtype)[1]


_INTEGER_RECIPES: dict[str, Callable[[Draw], Array]] = {
    "ordinary": lambda d: _small(d, -9, 9),
    "positive": lambda d: _small(d, 1, 9),
    "one-sign": lambda d: d.whole(1, 2),
    "whole": lambda d: _small(d, -3, 3),
    "moderate": lambda d: _small(d, -70, 70),
    "log-uniform": lambda d: _bits(d, _top(d).bit_length()),
    "huge": lambda d: _signed(d, _below(d, _top(d))),
    "root-huge": lambda d: _signed(d, _below(d, math.isqrt(_top(d)))),
    # Sums, and sums of products, that only just fit.
    "shares": lambda d: _signed(d, _below(d, _top(d) // max(d.size, 1))),
    "root-shares": lambda d: _below(d, math.isqrt(_top(d) // max(d.size, 1))),
    "neighbours": lambda d: np.uint64(_top(d) - _top(d) // 8) - d.whole(0, 3).astype(np.uint64),
    "constant": lambda d: np.full(d.size, d.shared(1, 3)),
    "codes": lambda d: _small(d, -(2**16), 2**16),
    "zero-points": lambda d: _small(d, -(2**16), 2**16) * (_top(d) < 2**16),  # an accumulator has none
    "sparse": lambda d: _small(d, -9, 9) * (d.uniform(0, 1) < 0.7),
}


def has_recipe(recipe: str, dtype: str) -> bool:
    if dtype == "bool":
        return recipe in ("ordinary", "constant")
    return recipe in (_FLOAT_RECIPES if dtype in dtypes.INEXACT else _INTEGER_RECIPES)


def _held(values: Array, dtype: str) -> Array:
    """Most low-precision floats would turn what they cannot hold into NaN."""
    if dtype not in dtypes.LOW_FLOATS:
        return values
    form = float_format(dtype)
    low = form.smallest_normal if dtype == dtypes.E8M0 else -form.largest
    return np.asarray(np.clip(abs(values) if low > 0 else values, low, form.largest))


def draw_values(recipe: str, draw: Draw) -> Array:
    """A flat array. A dtype that lacks the recipe gets ordinary values."""
    dtype = draw.dtype
    if dtype in dtypes.FLOATS and (make := _FLOAT_RECIPES.get(recipe)):
        return _held(make(draw), dtype).astype(NUMPY_DTYPES[dtype])
    if "+" in recipe:
        parts = recipe.split("+")
        share = Draw(draw.rng, dtype, draw.size // len(parts) + 1, draw.common)
        return np.concatenate([draw_values(part, share) for part in parts])[: draw.size]
    if recipe == "specials":
        return np.where(draw.uniform(0, 1) < 0.6, draw.pick(special_values(dtype)), draw_values("ordinary", draw))
    if recipe == "survey":
        others = [draw_values(name, draw)[: draw.size // 6] for name in ("ordinary", "log-uniform", "positive")]
        joined = np.concatenate([special_values(dtype), *others])
        return joined.take(np.arange(draw.size), mode="wrap")
    if not has_recipe(recipe, dtype):
        recipe = "ordinary"
    if dtype == "bool":
        return draw.uniform(0, 1) < (1 if recipe == "constant" else 0.5)
    if dtype in dtypes.INTEGERS:
        return cast(_INTEGER_RECIPES[recipe](draw), dtype)
    make = _FLOAT_RECIPES[recipe]
    return _complex(make(draw), make(draw), dtype) if dtype in dtypes.COMPLEX else cast(make(draw), dtype)


def within(values: Array, low: Any, high: Any, draw: Draw) -> Array:
    """The values, with those outside a declared range drawn again inside it."""
    if draw.dtype not in dtypes.INEXACT:
        smallest, biggest = integer_range(draw.dtype)
        low, high = max(low, smallest), min(high, biggest)
        if high - low < 2**40:
            inside = draw.whole(low, high)
            if low < -_WIDE and high > _WIDE:
                # Such a range holds exponents or shifts, whose every order of magnitude matters.
                sizes = np.trunc(draw.log_uniform(0.5, min(-low, high)))
                inside = np.where(draw.uniform(0, 1) < 0.8, sizes, inside)
                if draw.size == 1:
                    return cast(inside, draw.dtype)
            inside[:1] = draw.shared(low, high)
            return cast(inside, draw.dtype)
        return np.asarray(np.clip(values, low, high))
    if math.isinf(high - low):
        end = high if math.isinf(low) else low
        inside = end + abs(draw.ordinary()) * (-1 if math.isinf(low) else 1)
    else:
        inside = draw.uniform(low, high)
    result = values
    # Rounding can carry a redrawn value just past an end; the middle is the last resort.
    for fallback in (inside, np.median(inside) if draw.size else 0):
        wide = result.astype(np.float64)
        result = np.where((wide >= low) & (wide <= high), result, cast(fallback, draw.dtype))
    return result
