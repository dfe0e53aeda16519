"""What every gradient oracle shares: the upstream gradient, the budget's terms, and the check of ties."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, FloatFormat, dtype_name, float_format
from opcheck.oracle.budgets import allowance
from opcheck.oracle.differences import (
    FIRST_ORDER,
    OFFSETS,
    SECOND_ORDER,
    Estimate,
    Slope,
    crosses_zero,
    estimate,
    slope,
)
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.spec.expression import Expression
from opcheck.spec.model import MEASURED, base_name

REFERENCE_NOISE = 4 * 2.0**-52
# The convention of a backend that gives each of several tied elements the whole gradient.
UNSHARED_TIES = "unshared-ties"
_MOST_TIE_GROUPS = 8


@dataclass
class Partials:
    """Derivatives at some points. For a complex input, both parts together."""

    value: Array
    slack: Array  # at a kink, half the width of the interval of subgradients
    uncertainty: Array
    norm1: Array
    norm2: Array
    bend: Array
    known: Array

    @staticmethod
    def of(estimates: list[Estimate], may_kink: Any) -> "Partials":
        """`estimates` has the real direction and, for a complex input, the imaginary one."""
        zero: Array = np.zeros(1)
        value = slack = uncertainty = norm1 = norm2 = bend = zero
        known = np.ones(1, bool)
        for unit, part in zip((1, 1j), estimates, strict=False):
            kink = may_kink & ~part.settled & part.sides.is_kink()
            chosen = part.sides.where(kink, part.slope)
            reach = np.where(kink, chosen.reach, 0)
            value = value + unit * np.where(kink, chosen.middle, chosen.value)
            slack = slack + reach
            uncertainty = uncertainty + np.where(kink, chosen.side_error, chosen.uncertainty)
            norm1, norm2 = norm1 + chosen.norm1 + reach, norm2 + chosen.norm2 + reach
            bend = bend + np.where(kink, 0, chosen.bend)
            known = known & (part.settled | kink)
        return Partials(value, slack, uncertainty, norm1, norm2, bend, known)

    def is_vague(self) -> Array:
        """Judged, perhaps, but too loosely to count as resolved."""
        return np.asarray(~self.known | (self.uncertainty > 0.01 * np.maximum(self.norm1, 1)))


@dataclass
class ExpectedGradient:
    expected: Expected
    attempted: int
    unresolved: int


@dataclass(frozen=True)
class Tie:
    """Elements of one value. However a kernel shares out their gradient, its sum is fixed."""

    value: float
    members: dict[str, Array]
    total: float
    budget: float


def _widened(weights: Mapping[str, Array]) -> dict[str, Array]:
    return {key: v.astype(np.complex128 if np.iscomplexobj(v) else np.float64) for key, v in weights.items()}


class GradientOracle(ABC):
    def __init__(self, evaluation: Evaluation, forward: Mapping[str, Expected], conventions: Collection[str]) -> None:
        self.evaluation, self.spec, self.case = evaluation, evaluation.spec, evaluation.case
        self.forward, self.conventions = forward, conventions
        self.upstream = _widened(self.case.upstream)
        self.flat_upstream: Array = np.concatenate([array.ravel() for array in self.upstream.values()])
        # Second order is the first-order check of another function: the derivatives along these directions.
        wanted = self.case.wanted_gradients
        self.directions = {
            key: array.reshape(evaluation.inputs[key].shape)
            for key, array in _widened(self.case.directions).items()
            if key in wanted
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
        return np.broadcast_to(self.forward[key].terms, self.evaluation.shapes[key]).ravel()

    @cached_property
    def flat_terms(self) -> Array:
        return np.concatenate([self.terms_of(key) for key in self.upstream])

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
        return max((float_format(name) for name in names if name in dtypes.INEXACT), key=lambda form: form.eps)

    def accumulator_eps(self, form: FloatFormat) -> float:
        return max(self.evaluation.accumulator(form).eps, min(form.eps, 2.0**-23))

    def flat_outputs(self, changed: Mapping[str, Array]) -> Array:
        outputs = self.evaluation.run({**self.evaluation.inputs, **changed})
        parts = [outputs[key].ravel() for key in self.upstream]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    @cached_property
    def centre(self) -> Array:
        return self.flat_outputs({})

    def ties(self) -> Iterator[Tie]:
        if self.spec.reference == self.spec.conventions.get(UNSHARED_TIES):
            return
        for keys in self._tied_inputs():
            inputs = {key: self.evaluation.inputs[key] for key in keys}
            values, counts = np.unique(np.concatenate([v.ravel() for v in inputs.values()]), return_counts=True)
            groups = ((value, {key: array == value for key, array in inputs.items()}) for value in values[counts > 1])
            real_ties = ((value, members) for value, members in groups if all(m.any() for m in members.values()))
            for _, (value, members) in zip(range(_MOST_TIE_GROUPS), real_ties, strict=False):
                if tie := self._moved_together(value, members):
                    yield tie

    def _tied_inputs(self) -> Iterator[list[str]]:
        wanted = [key for key in self.case.wanted_gradients if not np.iscomplexobj(self.case.inputs[key])]
        for kink in self.spec.kinks:
            match kink.tree:
                case ast.Compare(left=ast.Name(id=one), ops=[ast.Eq()], comparators=[ast.Name(id=other)]):
                    if one in wanted and other in wanted:
                        yield [one, other]
                case ast.Call(func=ast.Name(id="ties"), args=[ast.Name(id=name)]):
                    if keys := [key for key in wanted if base_name(key) == name]:
                        yield keys

    def _moved_together(self, value: Any, members: dict[str, Array]) -> Tie | None:
        inputs, form = self.evaluation.inputs, self.format_for(next(iter(members)))
        size = abs(np.atleast_1d(value))

        @cache
        def at_level(level: int) -> Slope:
            step = FIRST_ORDER.at(level, size, form)
            moves = (
                {key: inputs[key] + offset * step[0] * mask for key, mask in members.items()} for offset in OFFSETS
            )
            values = np.array([self.flat_outputs(move) for move in moves])[:, None, :]
            return slope(values, self.flat_upstream, size, step, self.noise_height(values, self.flat_terms))

        crossing = crosses_zero(size, FIRST_ORDER)
        # A selection is straight between its kinks, so where it looks straight finer steps add nothing.
        is_plain = self.spec.is_exact and not crossing.any() and not at_level(0).truncation.any()
        joint = estimate(at_level, crossing, form, thorough=not is_plain)
        if not joint.settled.all() or any(np.any(self.forward[key].open) for key in self.upstream):
            return None
        found = joint.slope
        rounding = form.eps * (abs(found.value) + 2 * found.norm2) + self.accumulator_eps(form) * found.norm1
        budget = found.uncertainty + allowance(form) * rounding + form.smallest_normal
        return Tie(float(value), members, float(found.value[0]), float(budget[0]))
