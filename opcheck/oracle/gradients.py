"""What every gradient oracle shares: the upstream gradient, and the budget's terms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, FloatFormat, as_double, dtype_name, float_format, stretched
from opcheck.oracle.budgets import allowance
from opcheck.oracle.differences import (
    FIRST_ORDER,
    SECOND_ORDER,
    Estimate,
)
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.oracle.growth import absorbed, growth_of_sum, length_of_sum
from opcheck.oracle.halves import SINGLE, with_float32_precision, works_in_float32
from opcheck.spec.expression import Expression
from opcheck.spec.model import base_name
from opcheck.spec.records import MEASURED

REFERENCE_NOISE = 4 * 2.0**-52


class Partials(NamedTuple):
    """Derivatives at some points. For a complex input, both parts together."""

    value: Array
    slack: Array  # at a kink, half the width of the interval of subgradients
    uncertainty: Array
    norm1: Array
    norm2: Array
    bend: Array
    known: Array

    @staticmethod
    def unknown(count: int) -> "Partials":
        return Partials._make([*np.zeros((len(Partials._fields) - 1, count)), np.zeros(count, bool)])

    @staticmethod
    def of(estimates: list[Estimate], may_kink: Any) -> "Partials":
        """`estimates` has the real direction and, for a complex input, the imaginary one."""
        parts = []
        for part in estimates:
            kink = ~part.settled & may_kink & part.sides.is_kink() if may_kink is not False else np.False_
            found, zero = part.slope, np.zeros(len(part.settled))
            one = Partials(found.value, zero, found.uncertainty, found.norm1, found.norm2, found.bend, part.settled)
            if np.count_nonzero(kink):
                sides, reach = part.sides, part.sides.reach
                at_kink = sides.middle, reach, sides.side_error, sides.norm1 + reach, sides.norm2 + reach, zero, kink
                one = Partials(*[np.where(kink, new, old) for new, old in zip(at_kink, one, strict=True)])
            parts.append(one)
        return parts[0] if len(parts) == 1 else parts[0].with_imaginary(parts[1])

    def with_imaginary(self, other: "Partials") -> "Partials":
        sums = [ours + theirs for ours, theirs in zip(self[1:-1], other[1:-1], strict=True)]
        return Partials._make([self.value + 1j * other.value, *sums, self.known & other.known])

    def updated(self, places: Array, other: "Partials") -> "Partials":
        """A copy with the values of `other` at these indices."""
        parts = [ours.astype(np.result_type(ours, theirs)) for ours, theirs in zip(self, other, strict=True)]
        for part, theirs in zip(parts, other, strict=True):
            part[places] = theirs
        return Partials(*parts)

    def narrowed(self) -> "Partials":
        """In float64 if all fits, so that a few in longdouble do not slow down the many that they join."""
        if self.norm1.dtype.char != "g" or np.count_nonzero(self.norm1 + self.bend + self.uncertainty > 2.0**1000):
            return self
        return Partials._make(map(as_double, self))

    def is_vague(self) -> Array:
        """Where the derivative is unknown, or too uncertain to count as resolved."""
        return np.asarray(~self.known | (self.uncertainty > 0.01 * np.maximum(self.norm1, 1)))


@dataclass
class ExpectedGradient:
    expected: Expected
    attempted: int
    unresolved: int


def _widened(weights: Mapping[str, Array]) -> dict[str, Array]:
    return {key: v.astype(np.complex128 if v.dtype.kind == "c" else np.float64) for key, v in weights.items()}


@cache
def _coarsest(names: tuple[str, ...]) -> FloatFormat:
    return max((float_format(name) for name in names if name in dtypes.INEXACT), key=lambda form: form.eps)


def joined(arrays: Iterable[Array]) -> Array:
    parts = [array.ravel() for array in arrays]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


class GradientOracle(ABC):
    def __init__(self, evaluation: Evaluation, forward: Mapping[str, Expected], conventions: Collection[str]) -> None:
        self.evaluation, self.spec, self.case = evaluation, evaluation.spec, evaluation.case
        self.forward, self.conventions = forward, conventions
        self.upstream = _widened(self.case.upstream)
        self.flat_upstream = joined(self.upstream.values())
        # Second order is the first-order check of another function: the derivatives along these directions.
        self.directions = {
            key: array.reshape(evaluation.inputs[key].shape)
            for key, array in _widened(self.case.directions).items()
            if key in self.case.wanted_gradients
        }
        self._long_sums: dict[tuple[int, FloatFormat], float] = {}
        self.steps = SECOND_ORDER if self.directions else FIRST_ORDER

    @abstractmethod
    def defined_outputs(self, key: str) -> Array:
        """For each element of an output, whether its derivatives are defined at all."""

    def singular_rules(self, key: str) -> list[Expression]:
        names = {base_name(name) for name in (key, *self.directions)}
        return [rule for name, rule in self.spec.gradient.singular.items() if name in names]

    def noise_height(self, values: Array, terms: Array) -> Any:
        """The size of the numbers that the reference rounds: its outputs and their terms, or 0 for an exact op."""
        return 0 if self.spec.is_exact else np.maximum(abs(values).max(axis=0), terms)

    def terms_of(self, key: str) -> Array:
        return stretched(self.forward[key].terms, self.evaluation.shapes[key]).ravel()

    @cached_property
    def flat_terms(self) -> Array:
        return joined(map(self.terms_of, self.upstream))

    @cached_property
    def is_nonlinear(self) -> bool:
        return any(self.spec.output(key).accuracy.model in ("function", "formula", MEASURED) for key in self.upstream)

    @abstractmethod
    def expected(self, key: str, got: Array, suspects: Array | None = None) -> ExpectedGradient:
        """The gradient of one input. `got` chooses the coordinates; `suspects` asks for a costlier estimate there."""

    def summed(self, key: str, got: Array, suspects: Array, axis: int) -> Expected:
        """The gradient's sums along an axis, which is kept. Only those that hold a suspect need be judged."""
        found = self.expected(key, got, stretched(suspects.max(axis, keepdims=True), got.shape)).expected
        assert found.budget is not None
        value, budget = (array.sum(axis, keepdims=True) for array in (found.value, found.budget))
        slack = None if found.slack is None else found.slack.sum(axis, keepdims=True)
        return Expected(found.dtype, value, budget, stretched(found.open, got.shape).any(axis, keepdims=True), slack)

    def format_for(self, key: str) -> FloatFormat:
        """The coarsest format that the gradient of this input passes through."""
        names = (
            *(dtype_name(self.case.inputs[name]) for name in (key, *self.directions)),
            self.evaluation.dtype,
            *map(dtype_name, self.case.upstream.values()),
        )
        return _coarsest(names)

    def counts_roundings(self, key: str) -> bool:
        """Whether the gradient has 16 bits, and the spec says what a right kernel stores. An exact op need not."""
        is_known = self.spec.is_exact or base_name(key) in self.spec.gradient.stored
        return is_known and not self.directions and self.format_for(key).bits == 16

    def working_format(self, key: str) -> FloatFormat:
        """The format in whose precision conditioning and cancellation are charged."""
        form = self.format_for(key)
        in_float32 = self.counts_roundings(key) and works_in_float32(form, self.evaluation.accumulator(form))
        return with_float32_precision(form) if in_float32 else form

    def rule_format(self, key: str) -> FloatFormat | None:
        """The format whose names `scale` and `gradient_floor` see, if not the output's."""
        return SINGLE if self.working_format(key).bits != self.format_for(key).bits else None

    def long_sums(self, count: int, form: FloatFormat) -> float:
        """What sums of `count` terms, or those of the forward pass, add to the relative error that K allows for."""
        evaluation = self.evaluation
        if self.is_nonlinear and not self.spec.elementwise:
            count = max(count, *(length_of_sum(evaluation, key) for key in self.upstream))
        if count <= 2 * allowance(form):
            return 0
        if (count, form) not in self._long_sums:
            self._long_sums[count, form] = max(self._growth(count, form) - allowance(form), 0)
        return self._long_sums[count, form] * self.accumulator_eps(form)

    def _growth(self, count: int, form: FloatFormat) -> float:
        evaluation, accumulator = self.evaluation, self.evaluation.accumulator(form)
        upstream, data = self.flat_upstream, list(evaluation.data().values())
        if self.is_nonlinear and not self.spec.elementwise:
            return growth_of_sum(evaluation, count, [upstream, *data], False, accumulator)
        # Every term has an upstream gradient as a factor, and perhaps an input.
        lost = max(absorbed(count, [upstream, values], True, accumulator) for values in data)
        return growth_of_sum(evaluation, count, [upstream], True, accumulator) + lost

    def accumulator_eps(self, form: FloatFormat) -> float:
        return max(self.evaluation.accumulator(form).eps, min(form.eps, 2.0**-23))

    def flat_outputs(self, changed: Mapping[str, Array]) -> Array:
        outputs = self.evaluation.run({**self.evaluation.inputs, **changed})
        return joined(map(outputs.__getitem__, self.upstream))

    def outputs_at(self, changed: Mapping[str, Array]) -> Callable[[], Array]:
        """`flat_outputs` for arrays that the caller changes between many calls."""
        if call := self.evaluation.bound({**self.evaluation.inputs, **changed}):
            return lambda: np.ravel(call())
        return lambda: self.flat_outputs(changed)

    @cached_property
    def centre(self) -> Array:
        return joined(map(self.evaluation.outputs.__getitem__, self.upstream))
