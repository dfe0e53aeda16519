"""Numerical derivatives that know their own uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from opcheck.core.arrays import EXPONENT_BITS, Array, FloatFormat

OFFSETS = np.array([-2, -1, 0, 1, 2])
_NOISE = 4 * 2.0**-52


class Slope(NamedTuple):
    """At each of several points, the derivative of Re sum(conj(v) f) along one real direction."""

    value: Array
    truncation: Array
    noise: Array
    norm1: Array  # of the terms v_j df_j
    norm2: Array
    bend: Array  # the sum of |v x f''|
    middle: Array  # of the interval between the one-sided derivatives
    reach: Array  # half its width
    side_error: Array  # the uncertainty of its ends

    @property
    def uncertainty(self) -> Array:
        return np.asarray(self.truncation + self.noise)

    def is_smooth(self, negligible: float) -> Array:
        """Whether the function looked straight at this step. Across a kink, a jump or a pole it does not."""
        straight = self.truncation <= np.maximum(1e-3 * self.norm1, 4 * self.noise)
        return np.asarray(np.isfinite(self.uncertainty) & (straight | (self.norm1 + self.uncertainty < negligible)))

    def is_kink(self) -> Array:
        """Whether each side looked straight, with slopes that differ."""
        return np.asarray(self.side_error < 1e-3 * self.reach)

    def where(self, chosen: Array, other: "Slope") -> "Slope":
        count = np.count_nonzero(chosen)
        return other if not count else self if count == chosen.size else Slope(*np.where(chosen, self, other))

    def at(self, places: Any) -> "Slope":
        return Slope(*[part[places] for part in self])


def slope(values: Array, upstream: Array, size: Array, step: Array, height: Any, bias: Array | None = None) -> Slope:
    """`values` is [offset, point, output]; `upstream` broadcasts to [point, output]; `size` is |x| by point.

    `height` is the size of the numbers whose rounding is in the values. `bias` bounds a smooth error in them.
    """
    far_left, left, centre, right, far_right = values
    h, x = step[:, None], size[:, None]
    near, far = (right - left) / (2 * h), (far_right - far_left) / (4 * h)
    derivative = near + (near - far) / 3
    right_bend = ((far_right - right) - (right - centre)) / (2 * h)
    left_bend = ((centre - left) - (left - far_left)) / (2 * h)
    from_right, from_left = (right - centre) / h - right_bend, (centre - left) / h + left_bend
    noise = _NOISE * (
        (height + np.finfo(values.dtype).tiny) / h + (x / h + 2) * np.maximum(abs(from_left), abs(from_right))
    )

    inherited = 0 if bias is None else abs(bias[3] - bias[1]) / (2 * h)

    weight = abs(upstream)
    terms = weight * abs(derivative)

    def summed(of: Array) -> Array:
        return of[..., 0] if of.shape[-1] == 1 else np.asarray(of.sum(axis=-1))

    def projected(of: Array) -> Array:
        return np.asarray((upstream.conj() * of).real)

    def total(of: Any) -> Array:
        return summed(weight * of)

    summed_noise = np.minimum(total(noise), 2 * norm(weight * noise))
    return Slope(
        value=summed(projected(derivative)),
        truncation=total(abs(from_right - from_left) / 2 + 2 * abs(near - far) + inherited),
        noise=summed_noise,
        norm1=summed(terms),
        norm2=norm(terms),
        bend=total(abs((right - centre) - (centre - left)) / h * (x / h)),
        middle=summed(projected(from_right + from_left)) / 2,
        reach=summed(abs(projected(from_right - from_left))) / 2,
        side_error=total(abs(right_bend) + abs(left_bend)) + 2 * summed_noise,
    )


def norm(sizes: Array) -> Array:
    """The 2-norm along the last axis, without squares that overflow."""
    if sizes.shape[-1] == 1:
        return sizes[..., 0]
    top = sizes.max(axis=-1, keepdims=True, initial=0) + np.finfo(sizes.dtype).tiny
    return np.asarray(np.sqrt(((sizes / top) ** 2).sum(axis=-1)) * top[..., 0])


@dataclass(frozen=True)
class Steps:
    """Three powers of two for each |x|: an absolute step, a relative one and a finer one."""

    size: float
    refinement: float

    def at(self, level: int, size: Array, form: FloatFormat) -> Array:
        unit = size.dtype.type(self.size)
        step = np.ldexp(unit, np.frexp(np.maximum(size, 1))[1])
        if level > 0:
            step = np.minimum(np.ldexp(unit, np.frexp(size)[1]), step * self.refinement)
        if level > 1:
            # Zero has no scale of its own, so there the finest step is under anything that the dtype resolves.
            beside_zero = max(form.smallest_normal * 2.0**-20, 2.0**-1000)
            step = np.where(
                size == 0, beside_zero, np.minimum(step, np.ldexp(unit * self.refinement, np.frexp(size)[1]))
            )
        return np.asarray(step)


FIRST_ORDER = Steps(2.0**-19, 2.0**-10)
# A difference of differences has the square of the step under its noise.
SECOND_ORDER = Steps(2.0**-13, 2.0**-4)


class Estimate(NamedTuple):
    slope: Slope
    settled: Array  # the derivative exists and lies within the slope's uncertainty
    sides: Slope  # for the one-sided derivatives at a kink


def estimate(at_level: Callable[[int], Slope], crosses_zero: Any, form: FloatFormat, thorough: bool) -> Estimate:
    """A coarse step has less noise, but is believed only where the finer ones agree with it.

    `crosses_zero` says where the coarsest step is longer than a coordinate that is not zero.
    """
    coarse = at_level(0)
    if not thorough:
        return Estimate(coarse, coarse.is_smooth(0), coarse)
    relative, best = at_level(1), at_level(2)
    settled = best.is_smooth(form.smallest_normal)
    # A step across zero may miss a pole there that is too weak to rise above the noise, like that of
    # 1 + 1e-20 * log(x). So it counts only if it measured a slope, not if it saw none.
    blind = crosses_zero & (coarse.norm1 < 64 * coarse.uncertainty)
    swallowed: Any = np.False_
    for candidate, usable in ((relative, True), (coarse, ~blind)):
        agrees = abs(candidate.value - best.value) <= candidate.uncertainty + best.uncertainty
        better = usable & agrees & (candidate.uncertainty < best.uncertainty)
        smooth = candidate.is_smooth(form.smallest_normal)
        # Two steps that each look straight, and disagree: the finer one may be lost in the reference's rounding.
        swallowed = swallowed | (smooth & ~agrees & (best.norm1 == 0))
        settled = np.where(better, smooth, settled)
        best = candidate.where(better, best)
    return Estimate(best, settled & ~swallowed, relative)


def power_above(size: Array) -> Array:
    """The power of two above each normal float64."""
    return np.asarray((size.view(np.uint64) & EXPONENT_BITS).view(np.float64) * 2)


def crosses_zero(size: Array, steps: Steps) -> Array:
    return np.asarray((size > 0) & (size < 4 * steps.size))


def directional(values: Array, step: Any, terms: Array, form: FloatFormat) -> tuple[Array, Array, Array]:
    """From a function's values at the offsets: its slopes (NaN where it is rough), their noise level and bias."""
    far_left, left, centre, right, far_right = values
    near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
    height = np.maximum(abs(values).max(axis=0), terms) / step
    kink = abs((far_right + far_left) - 4 * (right + left) + 6 * centre) / (2 * step)
    rough = kink + 2 * abs(near - far) > np.maximum(1e-3 * abs(near) + 8 * _NOISE * height, form.smallest_normal)
    return np.where(rough, np.nan, near + (near - far) / 3), height, (near - far) / 8
