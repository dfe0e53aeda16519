"""Estimates the terms that cancel in a correct backward kernel. They can be far larger than the gradient."""

import copy
from functools import cached_property
from typing import Any

import numpy as np

from opcheck.core.arrays import Array, FloatFormat
from opcheck.oracle.budgets import allowance
from opcheck.oracle.differences import FIRST_ORDER
from opcheck.oracle.gradients import REFERENCE_NOISE, GradientOracle
from opcheck.spec.model import base_name


class Cancellation:
    """For one element of an input. It costs many calls of the reference, so it is used only if that element fails."""

    def __init__(self, oracle: GradientOracle, key: str, coordinate: int, form: FloatFormat) -> None:
        self._oracle, self._key, self._coordinate, self._form = oracle, key, coordinate, form
        self._base = oracle.evaluation.inputs[key]
        self._size = abs(self._base.flat[coordinate])
        self._names = oracle.rule_format(key)
        self._weights = abs(oracle.flat_upstream)

    def budget(self, bend: Any) -> Any:
        """What to add to a bound that already allows for the curvature `bend`."""
        rounding = allowance(self._form) * self._form.eps + self._oracle.long_sums(0, self._form)
        parts = [rounding * self._mirrored_secant()]
        if not self._oracle.directions:
            parts += [rounding * self._slope_of_terms(), self._saturation(bend), self.declared]
        return sum(part for part in parts if np.isfinite(part))

    def may_hide_a_jump(self) -> bool:
        """Whether the reference's rounding noise could hide a jump that lies within one step of the derivative.

        An example is the normalisation of a float64 row of 2**50 and 2**50 + 1.
        """
        oracle = self._oracle
        height = np.maximum(abs(oracle.centre), oracle.flat_terms).max(initial=0)
        step = FIRST_ORDER.at(0, np.atleast_1d(self._size), self._form)[0]
        rise, nearer = (abs(self._rise(move) - self._rise(-move)).max(initial=0) for move in (step, step / 64))
        if not 0 < rise < 2**12 * REFERENCE_NOISE * height:
            return False
        levels_off = 8 * nearer > rise and nearer > 4 * np.finfo(oracle.centre.dtype).eps * height
        return bool(levels_off or abs(oracle.centre).max() < 2**12 * REFERENCE_NOISE * height)

    def _moved(self, move: Any) -> dict[str, Array]:
        point = self._base.copy()
        point.flat[self._coordinate] += move
        return {self._key: point}

    def _rise(self, move: Any) -> Any:
        return self._oracle.flat_outputs(self._moved(move)) - self._oracle.centre

    @cached_property
    def declared(self) -> Any:
        """One rounding of the terms that the spec names, which no derivative of the reference shows."""
        if not (rule := self._oracle.spec.gradient.cancelling_terms.get(base_name(self._key))):
            return 0
        terms = np.broadcast_to(self._oracle.evaluation.value_of(rule, "", form=self._names), self._base.shape)
        return self._form.eps * self._weights.max(initial=0) * terms.flat[self._coordinate]

    def _mirrored_secant(self) -> Any:
        """The slope from -x to x. Where a normalisation is flat, its gradient is a difference of terms this large."""
        rise = (self._weights * abs(self._rise(-2 * self._base.flat[self._coordinate]))).sum()
        return rise / 2 / self._size ** (2 if self._oracle.directions else 1)

    def _slope_of_terms(self) -> Any:
        """The slope of the spec's `scale`, which estimates the size of the terms in the op's derivative."""
        step = FIRST_ORDER.at(1, np.atleast_1d(self._size), self._form)[0]
        centre = self._terms(0)
        # The smaller side, so that a jump in the scale does not count.
        slopes = np.minimum(abs(self._terms(step) - centre), abs(self._terms(-step) - centre)) / step
        return np.hypot.reduce(self._weights * np.where(np.isfinite(slopes), slopes, 0), initial=0)

    def _terms(self, move: Any) -> Array:
        moved = copy.copy(self._oracle.evaluation)
        moved.inputs = moved.inputs | self._moved(move)
        moved.outputs = moved.run(moved.inputs)
        scales = {key: moved.spec.output(key).accuracy.scale for key in self._oracle.upstream}
        parts = [
            moved.spread(scale, key, form=self._names) if scale else np.zeros(moved.shapes[key])
            for key, scale in scales.items()
        ]
        return np.concatenate([part.ravel() for part in parts])

    def _saturation(self, bend: Any) -> Any:
        """A kernel that computes exp(x - out) inherits the rounding of out, even where the op is nearly linear.

        So the largest curvature further along this coordinate is allowed for, but no more than that rounding.
        """
        oracle, form = self._oracle, self._form
        if oracle.spec.gradient.kinks or not self._size:
            return 0
        noise = 4 * REFERENCE_NOISE * np.maximum(abs(oracle.centre), oracle.flat_terms)
        steepest = bend
        for halvings in range(form.precision):
            move = self._size / 2**halvings
            curve = np.maximum(abs(self._rise(move) + self._rise(-move)) - noise, 0)
            steepest = np.fmax(steepest, (self._weights * curve).sum() / move * 2**halvings)
        rounding_of_out = np.hypot.reduce(self._weights * oracle.flat_terms, initial=0)
        return form.eps * min(4 * allowance(form) * (steepest - bend), rounding_of_out)
