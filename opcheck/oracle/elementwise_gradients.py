"""Gradients of an elementwise op: moving a whole input at once gives every partial derivative."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, FloatFormat, dtype_name, summed_to
from opcheck.declaration import FLUSH_SUBNORMALS
from opcheck.errors import OutsideDomainError
from opcheck.oracle.budgets import allowance
from opcheck.oracle.differences import OFFSETS, Estimate, Slope, crosses_zero, directional, estimate, slope
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle, Partials

_ORDINARY = 64
# A finer step has 1,024 times the noise, so under this share of truncation it cannot be more certain.
_MOSTLY_NOISE = 256


class ElementwiseGradients(GradientOracle):
    def __init__(self, evaluation: Evaluation, forward: Mapping[str, Expected], conventions: Collection[str]) -> None:
        # An attribute may choose the output's dtype, as a cast's does.
        if not any(expected.dtype in dtypes.INEXACT for expected in forward.values()):
            raise OutsideDomainError("only a float output has a gradient")
        super().__init__(evaluation, forward, conventions)

    @cached_property
    def _first(self) -> str:
        return next(iter(self.upstream))

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        return self.evaluation.shapes[self._first]

    @cached_property
    def _points(self) -> dict[str, Array]:
        return {key: self._flat(array) for key, array in self.evaluation.inputs.items()}

    @cached_property
    def _weights(self) -> Array:
        return np.stack([array.ravel() for array in self.upstream.values()] * (len(self.directions) or 1), axis=-1)

    @cached_property
    def _terms(self) -> Array:
        return np.stack([self.terms_of(name) for name in self.upstream], axis=-1)

    @cached_property
    def _ordinary(self) -> Array:
        """Where no input could give the function a feature that falls between the points of the coarse step."""
        sizes = [abs(self._points[name]) for name in self.evaluation.data()]
        inside = np.all([(size >= 1 / _ORDINARY) & (size <= _ORDINARY) for size in sizes], axis=0)
        return np.asarray(inside & (not self.directions))

    def _flat(self, array: Any) -> Array:
        return np.broadcast_to(array, self._shape).ravel()

    def expected(self, key: str, got: Array, suspects: Array | None = None) -> ExpectedGradient:
        form, own_shape = self.format_for(key), self.evaluation.inputs[key].shape
        applies = self._applies(key, form)
        partials = self._partials(key, self._points, form, applies)
        scale = partials.norm1 + partials.bend
        if self.spec.gradient_floor:
            floor = self._flat(self.evaluation.spread(self.spec.gradient_floor, self._first))
            length = max((abs(direction).max(initial=0) for direction in self.directions.values()), default=1)
            scale = scale + abs(self._weights).sum(axis=-1) * length * floor
        known = partials.known
        if suspects is not None and not self.spec.is_exact:
            sensitivity, steady = self._sensitivity(key, partials, form, applies)
            scale, known = scale + sensitivity, known & steady
        applies = applies & ~(known & (partials.norm1 > form.largest / 4))
        judged = applies & known

        def gathered(terms: Array) -> Array:
            """From the output's elements to this input's, which broadcasting may have repeated."""
            summed = summed_to(np.where(judged, terms, 0).reshape(self._shape), own_shape)
            return summed.reshape(got.shape)

        rounding = form.eps * gathered(scale)
        if got.size != judged.size:
            top = np.where(judged, scale, 0).max(initial=form.smallest_normal)
            quadrature = np.sqrt(gathered((scale / top) ** 2)) * top
            # Where the squares underflow, the largest possible share of the plain sum stands in.
            quadrature = np.maximum(quadrature, gathered(scale) / np.sqrt(max(judged.size / max(got.size, 1), 1)))
            rounding = form.eps * quadrature + self.accumulator_eps(form) * gathered(scale)
        left_open = summed_to((~judged).reshape(self._shape), own_shape).reshape(got.shape) > 0
        expected = Expected(
            dtype=dtype_name(self.case.inputs[key]),
            value=gathered(partials.value),
            budget=np.asarray(gathered(partials.uncertainty) + allowance(form) * rounding + form.smallest_normal),
            open=left_open | (gathered(partials.norm1) > form.largest / 2),
            slack=gathered(partials.slack),
        )
        return ExpectedGradient(expected, int(applies.sum()), int((applies & partials.is_vague()).sum()))

    def defined_outputs(self, key: str) -> Array:
        wanted = self.case.wanted_gradients
        return np.reshape(np.all([self._applies(name, self.format_for(name)) for name in wanted], axis=0), self._shape)

    def _partials(self, key: str, points: Mapping[str, Array], form: FloatFormat, applies: Array) -> Partials:
        units = (1, 1j) if np.iscomplexobj(self.case.inputs[key]) else (1,)
        estimates = [self._estimate(key, points, unit, form, applies) for unit in units]
        return Partials.of(estimates, bool(self.spec.kinks) and not self.directions)

    def _estimate(
        self, key: str, points: Mapping[str, Array], unit: complex, form: FloatFormat, applies: Array
    ) -> Estimate:
        """The finer steps are taken only where they could tell more than the coarse one, which is seldom."""
        coarse = self._slope(key, points, slice(None), 0, unit, form)
        settled = self._ordinary & coarse.is_smooth(0) & (coarse.truncation <= _MOSTLY_NOISE * coarse.noise)
        rest = np.flatnonzero(applies & ~settled)
        if not rest.size:
            return Estimate(coarse, settled, coarse)

        def at_level(level: int) -> Slope:
            return self._slope(key, points, rest, level, unit, form) if level else coarse.at(rest)

        sizes = (abs(points[name][rest]) for name in (key, *self.directions))
        crossing = np.any([crosses_zero(size, self.steps) for size in sizes], axis=0)
        closer = estimate(at_level, crossing, form, thorough=True)
        settled[rest] = closer.settled
        return Estimate(coarse.updated(rest, closer.slope), settled, coarse.updated(rest, closer.sides))

    def _slope(
        self, key: str, points: Mapping[str, Array], places: Any, level: int, unit: complex, form: FloatFormat
    ) -> Slope:
        points = {name: array[places] for name, array in points.items()}
        size, terms, weights = abs(points[key]), self._terms[places], self._weights[places]
        step, stencil = self.steps.at(level, size, form), (len(OFFSETS), size.size)
        moved = {**points, key: points[key] + unit * OFFSETS[:, None] * step}
        if not self.directions:
            values = self._outputs(moved, stencil)
            return slope(values, weights, size, step, self.noise_height(values, terms))
        parts = []
        for name, direction in self.directions.items():
            inner = self.steps.at(level, abs(points[name]), form)
            further = moved[name] + OFFSETS[:, None, None] * (inner * self._flat(direction)[places])
            values = self._outputs(moved | {name: further}, (len(OFFSETS), *stencil))
            parts.append(directional(values, inner[:, None], terms, form))
        values, heights, bias = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
        return slope(values, weights, size, step, heights.max(axis=0), bias)

    def _outputs(self, points: Mapping[str, Array], shape: tuple[int, ...]) -> Array:
        """The outputs, stacked along a last axis, from one call of the reference."""
        outputs = self.evaluation.run({key: np.broadcast_to(array, shape).ravel() for key, array in points.items()})
        return np.stack([outputs[name].reshape(shape) for name in self.upstream], axis=-1)

    def _applies(self, key: str, form: FloatFormat) -> Array:
        """Where a gradient is defined at all: not at NaN, at a singular point, or past the dtype's range."""
        applies = np.isfinite(self._points[key])
        for name in self.case.differentiable:
            point = self._points[name]
            applies &= ~np.isnan(point) if self.spec.is_exact else np.isfinite(point)
            if FLUSH_SUBNORMALS in self.conventions:
                applies &= (point == 0) | (abs(point) >= form.smallest_normal)
        for name in self.upstream:
            applies &= ~self._flat(self.forward[name].open)
            applies &= self._flat(abs(self.evaluation.outputs[name]) <= form.largest / (1 if self.spec.is_exact else 4))
        for singular in self.singular_rules(key):
            applies &= ~self._flat(self.evaluation.spread(singular, self._first)).astype(bool)
        return np.asarray(applies)

    def _sensitivity(self, key: str, partials: Partials, form: FloatFormat, applies: Array) -> tuple[Array, Array]:
        """How much the derivative changes between neighbouring inputs, in units of eps."""
        change, steady = np.zeros(1), np.ones(1, bool)
        for name in self.evaluation.data():
            point = self._points[name]
            nudges = (1, -1, 1j, -1j) if np.iscomplexobj(point) else (1, -1)
            neighbours = [
                self._partials(key, self._points | {name: point + point * (nudge * form.eps)}, form, applies)
                for nudge in nudges
            ]
            beyond_doubt = [
                abs(other.value - partials.value) - other.uncertainty - partials.uncertainty - partials.slack
                for other in neighbours
            ]
            change = change + np.max(beyond_doubt, axis=0, initial=0) / form.eps
            steady = steady & np.all([other.known for other in neighbours], axis=0)
        return change, steady
