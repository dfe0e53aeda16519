"""Numerical derivatives that know their own uncertainty."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from opcheck.arrays import Array, FloatFormat

OFFSETS = np.array([-2, -1, 0, 1, 2])
_STEP = 2.0**-19
_REFINEMENT = 2.0**-10
_NOISE = 4 * 2.0**-52


@dataclass(frozen=True)
class Slope:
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
        return Slope(*(np.where(chosen, getattr(self, f.name), getattr(other, f.name)) for f in fields(self)))


def slope(values: Array, upstream: Array, size: Array, step: Array, exact: bool) -> Slope:
    """`values` is [offset, point, output]; `upstream` broadcasts to [point, output]; `size` is |x| by point.

    An `exact` function adds no rounding of its own, however large its value.
    """
    far_left, left, centre, right, far_right = values
    h, x = step[:, None], size[:, None]
    near, far = (right - left) / (2 * h), (far_right - far_left) / (4 * h)
    derivative = near + (near - far) / 3
    right_bend = ((far_right - right) - (right - centre)) / (2 * h)
    left_bend = ((centre - left) - (left - far_left)) / (2 * h)
    from_right, from_left = (right - centre) / h - right_bend, (centre - left) / h + left_bend
    height = 0 if exact else abs(values).max(axis=0) + np.finfo(values.dtype).tiny
    noise = _NOISE * (height / h + (x / h + 2) * np.maximum(abs(from_left), abs(from_right)))

    weight = abs(upstream)
    terms = weight * abs(derivative)

    def projected(of: Array) -> Array:
        return np.asarray((upstream.conj() * of).real)

    def total(of: Any) -> Array:
        return np.asarray((weight * of).sum(axis=-1))

    summed_noise = np.minimum(total(noise), 2 * _norm(weight * noise))
    return Slope(
        value=projected(derivative).sum(axis=-1),
        truncation=total(abs(from_right - from_left) / 2 + 2 * abs(near - far)),
        noise=summed_noise,
        norm1=terms.sum(axis=-1),
        norm2=_norm(terms),
        bend=total(abs((right - centre) - (centre - left)) / h * (x / h)),
        middle=projected(from_right + from_left).sum(axis=-1) / 2,
        reach=abs(projected(from_right - from_left)).sum(axis=-1) / 2,
        side_error=total(abs(right_bend) + abs(left_bend)) + 2 * summed_noise,
    )


def _norm(sizes: Array) -> Array:
    """The 2-norm along the last axis, without squares that overflow."""
    if sizes.shape[-1] == 1:
        return sizes[..., 0]
    top = sizes.max(axis=-1, keepdims=True, initial=0) + np.finfo(sizes.dtype).tiny
    return np.asarray(np.sqrt(((sizes / top) ** 2).sum(axis=-1)) * top[..., 0])


def steps(size: Array, form: FloatFormat) -> list[Array]:
    """Three powers of two for each |x|, coarsest first: an absolute step, a relative one and a finer one."""
    one = size.dtype.type(1)
    coarse = np.ldexp(one * _STEP, np.frexp(np.maximum(size, 1))[1])
    relative = np.minimum(np.ldexp(one * _STEP, np.frexp(size)[1]), coarse * _REFINEMENT)
    # Zero has no scale of its own, so there the finest step is under anything that the dtype can resolve.
    finest = max(form.smallest_normal * 2.0**-20, 2.0**-1000)
    return [coarse, relative, np.where(size == 0, finest, np.minimum(relative, size * _STEP * _REFINEMENT))]


@dataclass(frozen=True)
class Estimate:
    slope: Slope
    settled: Array  # the derivative exists and lies within the slope's uncertainty
    sides: Slope  # for the one-sided derivatives at a kink


def estimate(at_step: Callable[[Array], Slope], size: Array, form: FloatFormat, thorough: bool) -> Estimate:
    """A coarse step has less noise, but is believed only where the finer ones agree with it."""
    ladder = steps(size, form)
    if not thorough:
        only = at_step(ladder[0])
        return Estimate(only, only.is_smooth(0), only)
    coarse, relative, best = (at_step(np.ldexp(size.dtype.type(1), np.frexp(h)[1] - 1)) for h in ladder)
    settled = best.is_smooth(form.smallest_normal)
    for candidate, step in ((relative, ladder[1]), (coarse, ladder[0])):
        agrees = abs(candidate.value - best.value) <= candidate.uncertainty + best.uncertainty
        # A step across zero may miss a pole there that is too weak to rise above the noise, like that of
        # 1 + 1e-20 * log(x). So it counts only if it measured a slope, not if it saw none.
        blind = (size > 0) & (size < 2 * step) & (candidate.norm1 < 64 * candidate.uncertainty)
        better = agrees & ~blind & (candidate.uncertainty < best.uncertainty)
        settled = np.where(better, candidate.is_smooth(form.smallest_normal), settled)
        best = candidate.where(better, best)
    return Estimate(best, settled, relative)
