"""Gradients of an elementwise op: moving a whole input at once gives every partial derivative."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from opcheck.arrays import Array, FloatFormat, dtype_name, summed_to
from opcheck.oracle.budgets import accumulator_eps, allowance
from opcheck.oracle.differences import OFFSETS, Slope, estimate, slope
from opcheck.oracle.expected import FLUSH_SUBNORMALS, Expected
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle, Partials


class ElementwiseGradients(GradientOracle):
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
        return np.stack([array.ravel() for array in self.upstream.values()], axis=-1)

    def _flat(self, array: Any) -> Array:
        return np.broadcast_to(array, self._shape).ravel()

    def expected(self, key: str, got: Array, suspects: Array | None = None) -> ExpectedGradient:
        form, own_shape = self.format_for(key), self.evaluation.inputs[key].shape
        partials = self._partials(key, self._points, form)
        scale = partials.norm1 + partials.bend
        if self.spec.gradient_floor:
            floor = self._flat(self.evaluation.spread(self.spec.gradient_floor, self._first))
            scale = scale + abs(self._weights).sum(axis=-1) * floor
        applies, known = self._applies(key, form), partials.known
        if suspects is not None and not self.spec.is_exact:
            sensitivity, steady = self._sensitivity(key, partials, form)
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
            rounding = form.eps * quadrature + accumulator_eps(form) * gathered(scale)
        left_open = summed_to((~judged).reshape(self._shape), own_shape).reshape(got.shape) > 0
        expected = Expected(
            dtype=dtype_name(self.case.inputs[key]),
            value=gathered(partials.value),
            budget=np.asarray(gathered(partials.uncertainty) + allowance(form) * rounding + form.smallest_normal),
            open=left_open | (gathered(partials.norm1) > form.largest / 2),
            slack=gathered(partials.slack),
        )
        return ExpectedGradient(expected, int(applies.sum()), int((applies & partials.is_vague()).sum()))

    def _partials(self, key: str, points: Mapping[str, Array], form: FloatFormat) -> Partials:
        point = points[key]
        size = abs(point)
        repeated = {name: np.tile(array, len(OFFSETS)) for name, array in points.items()}

        def along(direction: complex) -> Any:
            def at_step(step: Array) -> Slope:
                moved = (point + direction * OFFSETS[:, None] * step).ravel()
                outputs = self.evaluation.run(repeated | {key: moved})
                values = np.stack([outputs[name].reshape(len(OFFSETS), point.size) for name in self.upstream], -1)
                return slope(values, self._weights, size, step, self.spec.is_exact)

            return estimate(at_step, size, form, thorough=True)

        directions = (1, 1j) if np.iscomplexobj(self.case.inputs[key]) else (1,)
        return Partials.of([along(direction) for direction in directions], bool(self.spec.kinks))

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
        if singular := self.spec.singular.get(key):
            applies &= ~self._flat(self.evaluation.spread(singular, self._first)).astype(bool)
        return np.asarray(applies)

    def _sensitivity(self, key: str, partials: Partials, form: FloatFormat) -> tuple[Array, Array]:
        """How much the derivative changes between neighbouring inputs, in units of eps."""
        change, steady = np.zeros(1), np.ones(1, bool)
        for name in self.evaluation.data():
            point = self._points[name]
            nudges = (1, -1, 1j, -1j) if np.iscomplexobj(point) else (1, -1)
            neighbours = [
                self._partials(key, self._points | {name: point + point * (nudge * form.eps)}, form) for nudge in nudges
            ]
            beyond_doubt = [
                abs(other.value - partials.value) - other.uncertainty - partials.uncertainty - partials.slack
                for other in neighbours
            ]
            change = change + np.max(beyond_doubt, axis=0, initial=0) / form.eps
            steady = steady & np.all([other.known for other in neighbours], axis=0)
        return change, steady
