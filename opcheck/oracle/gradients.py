"""What every gradient oracle shares: the upstream gradient, and the budget's terms."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, FloatFormat, as_double, dtype_name, float_format, stretched
from opcheck.oracle.differences import (
    FIRST_ORDER,
    SECOND_ORDER,
    Estimate,
)
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.spec.expression import Expression
from opcheck.spec.model import MEASURED, base_name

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
        """A copy in which `other` stands at these places."""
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
        """Judged, perhaps, but too loosely to count as resolved."""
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
        self.steps = SECOND_ORDER if self.directions else FIRST_ORDER

    @abstractmethod
    def defined_outputs(self, key: str) -> Array:
        """For each element of an output, whether its derivatives are defined at all."""

    def singular_rules(self, key: str) -> list[Expression]:
        names = {base_name(name) for name in (key, *self.directions)}
        return [rule for name, rule in self.spec.singular.items() if name in names]

    def noise_height(self, values: Array, terms: Array) -> Any:
        """An exact op adds no rounding of its own, however large its values. Others round their terms, too."""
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
        """The gradient of one input. `got` steers where to look; `suspects` asks for a second, closer look."""

    def format_for(self, key: str) -> FloatFormat:
        """The coarsest format that the gradient of this input passes through."""
        names = (
            *(dtype_name(self.case.inputs[name]) for name in (key, *self.directions)),
            self.evaluation.dtype,
            *map(dtype_name, self.case.upstream.values()),
        )
        return _coarsest(names)

    def accumulator_eps(self, form: FloatFormat) -> float:
        return max(self.evaluation.accumulator(form).eps, min(form.eps, 2.0**-23))

    def flat_outputs(self, changed: Mapping[str, Array]) -> Array:
        outputs = self.evaluation.run({**self.evaluation.inputs, **changed})
        return joined(map(outputs.__getitem__, self.upstream))

    def outputs_at(self, changed: Mapping[str, Array]) -> Callable[[], Array]:
        """`flat_outputs` for arrays that the caller changes between many calls."""
        if not self.spec.sole_output or self.spec.example:
            return lambda: self.flat_outputs(changed)
        call = self.evaluation.bound({**self.evaluation.inputs, **changed})
        return lambda: np.ravel(call())

    @cached_property
    def centre(self) -> Array:
        return joined(map(self.evaluation.outputs.__getitem__, self.upstream))
