"""Gradients of an elementwise op: moving a whole input at once gives every partial derivative."""

import math
from collections.abc import Collection, Mapping
from functools import cached_property, reduce
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, FloatFormat, chunks, dtype_name, everywhere, stretched, summed_to
from opcheck.core.declaration import FLUSH_SUBNORMALS
from opcheck.core.errors import OutsideDomainError
from opcheck.oracle.budgets import allowance, ulp
from opcheck.oracle.differences import OFFSETS, Estimate, Slope, crosses_zero, directional, estimate, slope
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle, Partials
from opcheck.oracle.halves import independent, roundings
from opcheck.oracle.secants import Secants
from opcheck.spec.model import base_name

_MOST_AT_ONCE = 2048  # places; each takes fifteen values of the reference, and many temporaries


class ElementwiseGradients(GradientOracle):
    def __init__(self, evaluation: Evaluation, forward: Mapping[str, Expected], conventions: Collection[str]) -> None:
        # An attribute may choose the output's dtype, as a cast's does.
        if not any(expected.dtype in dtypes.INEXACT for expected in forward.values()):
            raise OutsideDomainError("only a float output has a gradient")
        super().__init__(evaluation, forward, conventions)
        self._floors: dict[FloatFormat | None, Any] = {}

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
        return _columns([array.ravel() for array in self.upstream.values()] * (len(self.directions) or 1))

    @cached_property
    def _terms(self) -> Array:
        return _columns([self.terms_of(name) for name in self.upstream])

    def _floor(self, key: str) -> Any:
        if not self.spec.gradient.floor:
            return None
        if (form := self.rule_format(key)) not in self._floors:
            floor = self.evaluation.spread(self.spec.gradient.floor, self._first, form=form).ravel()
            length = max((abs(direction).max(initial=0) for direction in self.directions.values()), default=1)
            self._floors[form] = abs(self._weights).sum(axis=-1) * length * floor
        return self._floors[form]

    def _stored(self, key: str, partials: Partials) -> Any:
        """For each term: the slope and its product with the upstream gradient, and what the spec adds."""
        if not (rule := self.spec.gradient.stored.get(base_name(key))):
            return 2 * partials.norm1
        weight = abs(self._weights).sum(axis=-1)
        derivative = (partials.norm1 / weight).reshape(self._shape)
        declared = self.evaluation.spread(rule, self._first, form=self.format_for(key), derivative=derivative).ravel()
        return 2 * partials.norm1 + weight * np.where(np.isfinite(declared), declared, 0)

    def _flat(self, array: Any) -> Array:
        return stretched(array, self._shape).ravel()

    def expected(self, key: str, got: Array, suspects: Array | None = None) -> ExpectedGradient:
        form, own_shape = self.working_format(key), self.evaluation.inputs[key].shape
        applies = self._applies(key, form)
        if suspects is not None:
            applies = applies & self._flat(suspects.reshape(own_shape) > 0)
        elif not self.directions and len(self.upstream) == 1:
            return self._screened_by_secants(key, got, applies)
        places = np.flatnonzero(applies)
        partials = self._partials(key, self._points, places, form)
        if suspects is not None and not self.spec.is_exact:
            # A 16-bit kernel may round the attribute at which a kink lies.
            coarse = self.format_for(key) if self.spec.gradient.kinks else form
            sensitivity, steady = self._sensitivity(key, partials, places, coarse)
            sensitivity = sensitivity * (allowance(coarse) * coarse.eps / (allowance(form) * form.eps))
            partials = partials._replace(bend=partials.bend + sensitivity, known=partials.known & steady)
        return self._gathered(key, got.shape, Partials.unknown(applies.size).updated(places, partials), applies)

    def _screened_by_secants(self, key: str, got: Array, applies: Array) -> ExpectedGradient:
        """Only the elements at which the kernel disagrees with a plain secant get the full numerical derivative."""
        form, own_shape = self.working_format(key), self.evaluation.inputs[key].shape
        partials = self._secants.partials(key, self.format_for(key), applies)
        found = self._gathered(key, got.shape, partials, applies)
        expected = found.expected
        assert expected.budget is not None
        # Only half the bound, so that the secant's error cannot hide the kernel's.
        agrees = (abs(got - expected.value) <= expected.budget / 2) | expected.open
        if not found.unresolved and everywhere(agrees):
            return found
        # A broadcast sum with one unresolved term was not compared at all, so all its terms are taken again.
        if got.size != applies.size:
            agrees = agrees & ~expected.open
        places = np.flatnonzero(applies & (partials.is_vague() | ~self._flat(np.reshape(agrees, own_shape))))
        closer = self._partials(key, self._points, places, form).narrowed()
        return self._gathered(key, got.shape, partials.updated(places, closer), applies)

    @cached_property
    def _secants(self) -> Secants:
        return Secants(self.evaluation, self._first, self._points, self._weights[:, 0], self._terms[:, 0])

    def _gathered(self, key: str, shape: tuple[int, ...], partials: Partials, applies: Array) -> ExpectedGradient:
        """Sums the partial derivatives, and their budgets, over the axes along which the input was broadcast."""
        form, own_shape = self.working_format(key), self.evaluation.inputs[key].shape
        narrow = self.format_for(key) if self.counts_roundings(key) else None
        scale = partials.norm1 + partials.bend
        if (floor := self._floor(key)) is not None:
            scale = scale + floor
        applies = applies & ~(partials.known & (partials.norm1 > form.largest / 4))
        judged = applies & partials.known
        counts = np.count_nonzero(applies), np.count_nonzero(applies & partials.is_vague())
        dtype, size = dtype_name(self.case.inputs[key]), math.prod(shape)
        if size == judged.size:
            budget = partials.uncertainty + allowance(form) * form.eps * scale + form.smallest_normal
            if narrow:
                budget = budget + ulp(abs(partials.value), narrow) + roundings(self._stored(key, partials), narrow)
            left_open = np.False_ if everywhere(judged) else ~judged.reshape(shape)
            slack = partials.slack.reshape(shape) if np.count_nonzero(partials.slack) else None
            expected = Expected(dtype, partials.value.reshape(shape), budget.reshape(shape), left_open, slack)
            return ExpectedGradient(expected, *map(int, counts))

        def gathered(terms: Array) -> Array:
            return summed_to(np.where(judged, terms, 0).reshape(self._shape), own_shape).reshape(shape)

        top, total = np.where(judged, scale, 0).max(initial=form.smallest_normal), gathered(scale)
        quadrature = np.sqrt(gathered((scale / top) ** 2)) * top
        # The squares may underflow. The 2-norm of n terms is at least their sum over sqrt(n).
        quadrature = np.maximum(quadrature, total / math.sqrt(max(judged.size / max(size, 1), 1)))
        rounding = form.eps * quadrature + self.accumulator_eps(form) * total
        value, norm1 = gathered(partials.value), gathered(partials.norm1)
        budget = gathered(partials.uncertainty) + allowance(form) * rounding + form.smallest_normal
        budget = budget + self.long_sums(judged.size // max(size, 1), form) * norm1
        if narrow:
            stored = self._stored(key, partials)
            # Equal inputs give slopes that round alike, and then only the upstream gradient's signs make them cancel.
            alike = np.maximum(abs(gathered(stored * np.sign(self._weights[:, 0].real))), 2 * abs(value))
            apart = independent(gathered(stored), np.sqrt(gathered(stored**2)))
            budget = budget + ulp(np.asarray(abs(value)), narrow) + roundings(np.maximum(alike, apart), narrow)
        left_open = summed_to((~judged).reshape(self._shape), own_shape).reshape(shape) > 0
        expected = Expected(
            dtype=dtype,
            value=value,
            budget=np.asarray(budget),
            open=left_open | (norm1 > form.largest / 2),
            slack=gathered(partials.slack) if np.count_nonzero(partials.slack) else None,
        )
        return ExpectedGradient(expected, *map(int, counts))

    def defined_outputs(self, key: str) -> Array:
        wanted = self.case.wanted_gradients
        return np.reshape(np.all([self._applies(name, self.format_for(name)) for name in wanted], axis=0), self._shape)

    def _partials(self, key: str, points: Mapping[str, Array], places: Array, form: FloatFormat) -> Partials:
        if len(places) > _MOST_AT_ONCE:
            parts = [self._partials(key, points, places[part], form) for part in chunks(len(places), _MOST_AT_ONCE)]
            return Partials(*map(np.concatenate, zip(*parts, strict=True)))
        if not len(places):
            return Partials.unknown(0)
        units = (1, 1j) if np.iscomplexobj(self.case.inputs[key]) else (1,)
        estimates = [self._estimate(key, points, places, unit, form) for unit in units]
        return Partials.of(estimates, bool(self.spec.gradient.kinks) and not self.directions)

    def _estimate(
        self, key: str, points: Mapping[str, Array], places: Array, unit: complex, form: FloatFormat
    ) -> Estimate:
        """All three steps are taken in one call of the reference."""
        count, sizes = len(places), {name: abs(points[name][places]) for name in (key, *self.directions)}
        steps = {
            name: np.concatenate([self.steps.at(level, size, form) for level in range(3)])
            for name, size in sizes.items()
        }
        slopes = self._slope(key, points, np.concatenate([places] * 3), steps, unit, form)
        crossing = reduce(np.logical_or, (crosses_zero(size, self.steps) for size in sizes.values()))
        return estimate(lambda level: slopes.at(slice(level * count, (level + 1) * count)), crossing, form, True)

    def _slope(
        self,
        key: str,
        points: Mapping[str, Array],
        places: Array,
        steps: Mapping[str, Array],
        unit: complex,
        form: FloatFormat,
    ) -> Slope:
        points = {name: array[places] for name, array in points.items()}
        size, terms, weights = abs(points[key]), self._terms[places], self._weights[places]
        step, stencil = steps[key], (len(OFFSETS), size.size)
        moved = {**points, key: points[key] + unit * OFFSETS[:, None] * step}
        if not self.directions:
            values = self._outputs(moved, stencil)
            return slope(values, weights, size, step, self.noise_height(values, terms))
        parts = []
        for name, direction in self.directions.items():
            further = moved[name] + OFFSETS[:, None, None] * (steps[name] * self._flat(direction)[places])
            values = self._outputs(moved | {name: further}, (len(OFFSETS), *stencil))
            parts.append(directional(values, steps[name][:, None], terms, form))
        values, heights, bias = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
        return slope(values, weights, size, step, heights.max(axis=0), bias)

    def _outputs(self, points: Mapping[str, Array], shape: tuple[int, ...]) -> Array:
        """The outputs, stacked along a last axis, from one call of the reference."""
        outputs = self.evaluation.run({key: stretched(array, shape).ravel() for key, array in points.items()})
        return _columns([outputs[name].reshape(shape) for name in self.upstream])

    def _applies(self, key: str, form: FloatFormat) -> Array:
        """Where a gradient is defined at all: not at NaN, at a singular point, or past the dtype's range."""
        applies = np.isfinite(self.case.inputs[key].reshape(self.evaluation.inputs[key].shape))
        for name in self.case.differentiable:
            point = self.case.inputs[name].reshape(self.evaluation.inputs[name].shape)
            if name != key:
                applies = applies & (~np.isnan(point) if self.spec.is_exact else np.isfinite(point))
            if FLUSH_SUBNORMALS in self.conventions:
                point = self.evaluation.inputs[name]
                applies = applies & ((point == 0) | (abs(point) >= form.smallest_normal))
        for name in self.upstream:
            in_range = abs(self.evaluation.outputs[name]) <= form.largest / (1 if self.spec.is_exact else 4)
            applies = applies & in_range & ~self.forward[name].open
        for singular in self.singular_rules(key):
            applies = applies & ~self.evaluation.spread(singular, self._first).astype(bool)
        return self._flat(applies)

    def _sensitivity(self, key: str, partials: Partials, places: Array, form: FloatFormat) -> tuple[Array, Array]:
        """How much the derivative changes between neighbouring inputs, in units of eps."""
        change, steady = np.zeros(1), np.ones(1, bool)
        for name in self.evaluation.data():
            point = self._points[name]
            nudges = (1, -1, 1j, -1j) if np.iscomplexobj(point) else (1, -1)
            neighbours = [
                self._partials(key, self._points | {name: point + point * (nudge * form.eps)}, places, form)
                for nudge in nudges
            ]
            certain_changes = [
                abs(other.value - partials.value) - other.uncertainty - partials.uncertainty - partials.slack
                for other in neighbours
            ]
            change = change + np.max(certain_changes, axis=0, initial=0) / form.eps
            steady = steady & np.all([other.known for other in neighbours], axis=0)
        return change, steady


def _columns(arrays: list[Array]) -> Array:
    return arrays[0][..., None] if len(arrays) == 1 else np.stack(arrays, axis=-1)
