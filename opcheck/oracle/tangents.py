"""The derivative of each output along the directions: a tangent, and the gradient of the upstream gradient."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from opcheck.core.arrays import Array, dtype_name
from opcheck.oracle.budgets import allowance
from opcheck.oracle.differences import FIRST_ORDER, OFFSETS, Slope, crosses_zero, estimate, slope
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle, Partials

_DRAWS = 6


class Tangent:
    def __init__(self, oracle: GradientOracle, key: str) -> None:
        self._oracle, self._key = oracle, key
        self._evaluation = oracle.evaluation
        self._shape = oracle.evaluation.shapes[key]
        self._form = oracle.format_for(next(iter(oracle.directions)))

    def expected(self, closely: bool) -> ExpectedGradient:
        oracle, form, inputs = self._oracle, self._form, self._evaluation.inputs
        parts = self._along_each(inputs)
        value, uncertainty, size, bend = (
            sum(getattr(part, name) for part in parts) for name in ("value", "uncertainty", "norm1", "bend")
        )
        rounding = form.eps * (size + bend + self._floor())
        if not oracle.spec.elementwise:
            terms = max(array.size for array in oracle.directions.values())
            rounding = rounding + (form.eps + oracle.accumulator_eps(form) * np.sqrt(terms)) * self._typical_term()
        known = np.all([part.known for part in parts], axis=0)
        if closely and not oracle.spec.is_exact:
            rounding = rounding + self._change_nearby(value, uncertainty) + self._cancelling_terms()
        applies = oracle.defined_outputs(self._key).ravel() & ~(known & (size > form.largest / 4))
        budget = uncertainty + allowance(form) * rounding + form.smallest_normal
        value, budget, left_open = (np.reshape(flat, self._shape) for flat in (value, budget, ~(applies & known)))
        expected = Expected(dtype_name(oracle.case.upstream[self._key]), value, budget, left_open)
        vague = np.any([part.is_vague() for part in parts], axis=0)
        # At a kink there is no derivative to resolve.
        unresolved = applies & vague & (known | (not oracle.spec.gradient.kinks))
        return ExpectedGradient(expected, int(applies.sum()), int(unresolved.sum()))

    def _along_each(self, inputs: Mapping[str, Array]) -> list[Partials]:
        return [self._along(name, direction, inputs) for name, direction in self._oracle.directions.items()]

    def _along(self, name: str, direction: Array, inputs: Mapping[str, Array]) -> Partials:
        own = abs(inputs[name])
        own = np.asarray(own if self._oracle.spec.elementwise else own.max(initial=0))
        size = self._flat(own)
        stencils = []
        for level in range(3):
            step = FIRST_ORDER.at(level, own, self._form)
            moves = ({**inputs, name: np.asarray(inputs[name] + offset * step * direction)} for offset in OFFSETS)
            stencils.append((np.array([self._output(move) for move in moves])[..., None], self._flat(step)))

        def part(unit: complex) -> Any:
            def at_level(level: int) -> Slope:
                values, step = stencils[level]
                height = self._oracle.noise_height(values, self._oracle.terms_of(self._key)[:, None])
                return slope(values, np.array([unit]), size, step, height)

            return estimate(at_level, crosses_zero(size, FIRST_ORDER), self._form, thorough=True)

        units = (1, 1j) if np.iscomplexobj(self._oracle.case.upstream[self._key]) else (1,)
        return Partials.of([part(unit) for unit in units], may_kink=False)

    def _flat(self, array: Any) -> Array:
        return np.broadcast_to(array, self._shape).ravel()

    def _output(self, inputs: Mapping[str, Array]) -> Array:
        return self._evaluation.run(inputs)[self._key].ravel()

    def _floor(self) -> Any:
        spec = self._oracle.spec
        length = max(abs(direction).max(initial=0) for direction in self._oracle.directions.values())
        if spec.elementwise and spec.gradient.floor:
            return length * self._flat(self._evaluation.spread(spec.gradient.floor, self._key, order=1))
        if self._oracle.is_nonlinear and not spec.elementwise:
            return length * np.minimum(abs(self._output(self._evaluation.inputs)), 1).max(initial=0)
        return 0

    def _cancelling_terms(self) -> Any:
        """A tangent has the terms that cancel in the forward formula, with a direction in the place of an input."""
        oracle, budget = self._oracle, self._oracle.forward[self._key].budget
        if oracle.spec.elementwise or not oracle.is_nonlinear or budget is None:
            return 0
        inputs = self._evaluation.inputs
        ratio = max(abs(v).max(initial=0) / abs(inputs[key]).max(initial=1) for key, v in oracle.directions.items())
        return ratio * self._flat(budget) / allowance(self._form)

    def _typical_term(self) -> Any:
        """The 2-norm of the terms that each element sums, from directions with random weights."""
        rng, inputs = np.random.default_rng(0), self._evaluation.inputs
        centre, rises = self._output(inputs), []
        for _ in range(_DRAWS):
            moved = {
                name: np.asarray(inputs[name] + FIRST_ORDER.size * rng.standard_normal(along.shape) * along)
                for name, along in self._oracle.directions.items()
            }
            rises.append(abs(self._output(inputs | moved) - centre) / FIRST_ORDER.size)
        return np.fmax.reduce(rises)

    def _change_nearby(self, value: Any, uncertainty: Any) -> Any:
        rng, change = np.random.default_rng(0), 0
        for _ in range(_DRAWS):
            nudged = {
                name: np.asarray(array + array * (self._form.eps * rng.uniform(-1, 1, array.shape)))
                for name, array in self._evaluation.data().items()
            }
            parts = self._along_each(self._evaluation.inputs | nudged)
            doubt = uncertainty + sum(part.uncertainty for part in parts)
            change = np.fmax(change, abs(sum(part.value for part in parts) - value) - doubt)
        return change
