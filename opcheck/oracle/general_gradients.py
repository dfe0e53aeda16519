"""Gradients of any op, coordinate by coordinate. In a large input, bisection finds the one that disagrees most."""

import itertools
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from opcheck.cases.case import gradient_name
from opcheck.core.arrays import Array, FloatFormat, as_double, dtype_name, everywhere, stretched
from opcheck.core.errors import UsageError
from opcheck.oracle.bisection import bisected
from opcheck.oracle.budgets import allowance, finite_size, ulp
from opcheck.oracle.cancellation import Cancellation
from opcheck.oracle.differences import OFFSETS, Estimate, Slope, crosses_zero, directional, estimate, norm, slope
from opcheck.oracle.evaluation import SLOW_IN_LONGDOUBLE, as_doubles
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import REFERENCE_NOISE, ExpectedGradient, GradientOracle, Partials, joined
from opcheck.oracle.halves import independent, roundings
from opcheck.oracle.selections import traced
from opcheck.spec.model import base_name, grouped
from opcheck.spec.value_functions import ties

_EVERY_COORDINATE_UP_TO = 64
_MOST_SUSPECTS = 4
_NEIGHBOURS = 3
_FEW_TERMS = 8


class GeneralGradients(GradientOracle):
    @cached_property
    def _applies(self) -> bool:
        evaluation = self.evaluation
        # An input whose gradient is not judged is a constant, such as a mask of minus infinity.
        special = (key for key in self.case.differentiable if not everywhere(np.isfinite(evaluation.inputs[key])))
        return (
            all(map(self._is_singular, special))
            and not any(np.count_nonzero(self.forward[key].open) for key in self.upstream)
            # At a tie the gradient jumps, so there is no second one.
            and not any(self._crowded(key, most=1).any() for key in self.directions)
            and all(everywhere(abs(evaluation.outputs[k]) <= evaluation.format_of(k).largest) for k in self.upstream)
        )

    @cached_property
    def _weights(self) -> Array:
        return joined([self.flat_upstream] * (len(self.directions) or 1))

    def _is_singular(self, key: str) -> bool:
        return any(np.any(self.evaluation.value_of(rule, "", of_input=key)) for rule in self.singular_rules(key))

    def defined_outputs(self, key: str) -> Array:
        return np.full(self.evaluation.shapes[key], self._applies and not self._is_singular(key))

    def _sample(self, changed: Mapping[str, Array], level: int, form: FloatFormat) -> tuple[Array, Any, Any]:
        """The function that is differentiated, and for second order its noise level and its bias."""
        if not self.directions:
            return self.flat_outputs(changed) if changed else self.centre, None, 0
        parts = []
        for name, direction in self.directions.items():
            step = self.steps.at(level, self._reach[name], form)
            point = changed.get(name, self.evaluation.inputs[name])
            moves = ({**changed, name: np.asarray(point + offset * step * direction)} for offset in OFFSETS)
            parts.append(
                directional(np.array([self.flat_outputs(move) for move in moves]), step, self.flat_terms, form)
            )
        values, heights, bias = (np.concatenate(part) for part in zip(*parts, strict=True))
        return values, heights, bias

    @cached_property
    def _reach(self) -> dict[str, Array]:
        return {name: np.asarray(abs(self.evaluation.inputs[name]).max(initial=0)) for name in self.directions}

    def expected(self, key: str, got: Array, suspects: Array | None = None) -> ExpectedGradient:
        form, dtype = self.working_format(key), dtype_name(self.case.inputs[key])
        is_defined = self._applies and got.size and not self._is_singular(key)
        is_first_look = suspects is None and not self.directions
        if is_defined and is_first_look and self.spec.is_exact and (every := traced(self, key)):
            bound = self._budget(key, slice(None), every, got).reshape(got.shape)
            return ExpectedGradient(Expected(dtype, every.value.reshape(got.shape), bound), got.size, 0)
        value = np.zeros(got.size, np.complex128 if np.iscomplexobj(got) else np.float64)
        budget, slack, left_open = np.ones(got.size), np.zeros(got.size), np.ones(got.size, bool)
        attempted = unresolved = 0
        if is_defined:
            chosen = self._coordinates(key, got) if suspects is None else _worst(suspects)
            attempted = len(chosen)
            if is_first_look:
                agree, partials, bound = self._screened_by_secants(key, chosen, got, form)
                value, budget = _placed(value, chosen, partials.value), _placed(budget, chosen, bound)
                left_open[chosen] = False
                chosen = chosen[~agree]
            if len(chosen):
                partials = self._partials(key, chosen, {}, thorough=suspects is not None)
                if suspects is None and partials.is_vague().any():
                    partials = self._partials(key, chosen, {}, thorough=True)
                value, slack[chosen] = _placed(value, chosen, partials.value), partials.slack
                budget = _placed(budget, chosen, self._budget(key, chosen, partials, got))
                left_open[chosen] = ~partials.known | (partials.norm1 > form.largest / 4)
                if self.counts_roundings(key):
                    left_open[chosen] |= budget[chosen] > form.largest / 4  # the error itself may overflow
                if suspects is not None and not self.spec.is_exact:
                    more, unknown = self._conditioning_allowance(key, chosen, partials, got, form)
                    budget[chosen] += more
                    left_open[chosen] |= unknown
                unresolved = int((partials.is_vague() & ~self._crowded(key)[chosen]).sum())
        shape = got.shape
        expected = Expected(dtype, value.reshape(shape), budget.reshape(shape), left_open.reshape(shape))
        expected.slack = slack.reshape(shape) if np.count_nonzero(slack) else None
        return ExpectedGradient(expected, attempted, unresolved)

    def summed(self, key: str, got: Array, suspects: Array, axis: int) -> Expected:
        """A long axis has too many elements to take one by one, so they move together."""
        worst = suspects.max(axis, keepdims=True)
        sums = _worst(worst)
        members = np.moveaxis(np.arange(got.size).reshape(got.shape), axis, -1).reshape(worst.size, -1)[sums]
        partials = self._partials(key, members, {}, thorough=True)
        value = np.zeros(worst.size, partials.value.dtype)
        budget, slack, left_open = np.ones(worst.size), np.zeros(worst.size), np.ones(worst.size, bool)
        value[sums], slack[sums], left_open[sums] = partials.value, partials.slack, ~partials.known
        for place, own, uncertainty in zip(sums, members, partials.uncertainty, strict=True):
            # Each element has its own error. A few of them stand for the rest.
            sample = _placed(np.zeros(got.size), own, suspects.flat[own] + 1).reshape(got.shape)
            found = self.expected(key, got, sample).expected
            assert found.budget is not None
            each = found.budget.flat[_worst(sample)].mean()
            of_results = self.format_for(key).eps * finite_size(got.flat[own]).sum(dtype=np.float64)
            budget[place] = uncertainty + len(own) * each + of_results
        value, budget, left_open, slack = (flat.reshape(worst.shape) for flat in (value, budget, left_open, slack))
        return Expected(dtype_name(self.case.inputs[key]), value, budget, left_open, slack)

    @cached_property
    def _doubles(self) -> dict[str, Array] | None:
        return as_doubles(self.evaluation.inputs)

    @cached_property
    def _quick(self) -> tuple[dict[str, Array], Array]:
        """The inputs and flat outputs for secants: in float64 if the reference stays within its noise there."""
        if self.case.size > SLOW_IN_LONGDOUBLE and self._doubles:
            centre, right = self.flat_outputs(self._doubles), as_double(self.centre)
            noise = REFERENCE_NOISE * np.maximum(abs(right), as_double(self.flat_terms))
            if everywhere(abs(centre - right) <= noise) and np.count_nonzero(centre) == np.count_nonzero(self.centre):
                return self._doubles, centre
        return self.evaluation.inputs, self.centre

    @cached_property
    def _noise_of_centre(self) -> Any:
        centre = self._quick[1]
        terms = self.flat_terms if centre is self.centre else as_double(self.flat_terms)
        heights = abs(self._weights) * self.noise_height(centre[None], terms)
        return min(heights.sum(), 2 * norm(heights))

    def _screened_by_secants(
        self, key: str, chosen: Array, got: Array, form: FloatFormat
    ) -> tuple[Array, Partials, Array]:
        """Where the kernel agrees with a plain secant, which costs a quarter of a derivative with its uncertainty.

        The bound has no allowance for the secant's own error. Where they disagree, the full derivative decides.
        """
        inputs, centre = self._quick
        size = abs(inputs[key].ravel()[chosen])
        step = self.steps.at(0, size, form)
        units = (1, 1j) if np.iscomplexobj(self.case.inputs[key]) else (1,)
        noise = len(units) * self._noise_of_centre / step

        def secants(places: Array, side: int) -> Array:
            rises = [self._moved_outputs(key, chosen[places], side * unit * step[places]) - centre for unit in units]
            return np.asarray(np.array(rises) / (side * step[places, None]))

        def judged(slopes: Array, share: Any) -> tuple[Array, Partials, Array]:
            terms = self._weights.conj() * slopes
            sizes, zero = abs(terms), np.zeros(len(chosen))
            value = sum(unit * part for unit, part in zip(units, terms.real.sum(-1), strict=True))
            norm1, norm2 = sizes.sum((0, -1)), np.sqrt((sizes * sizes).sum(-1)).sum(0)
            uncertainty = REFERENCE_NOISE * (noise + (size / step + 2) * norm2)
            partials = Partials(np.asarray(value), zero, uncertainty, norm1, norm2, zero, np.isfinite(norm2))
            bound = self._budget(key, chosen, partials, got)
            close = abs(got.ravel()[chosen] - value) <= share * bound
            return close & ~partials.is_vague() & (norm1 <= form.largest / 4), partials, bound

        everywhere = np.arange(len(chosen))
        slopes = secants(everywhere, 1)
        # Only a share of the bound, so that the secant's error cannot hide the kernel's. A central one errs far less.
        # Rounding to 16 bits takes up more of it, and dwarfs that error.
        share = 1 / 2 if self.counts_roundings(key) else 1 / 4
        agree, partials, bound = judged(slopes, share)
        if self.spec.gradient.kinks:
            # Beside a kink, the secant across it is a wrong answer that a kernel might well give.
            agree &= judged(secants(everywhere, -1), share)[0]
        elif not agree.all():
            curved = everywhere[~agree]
            slopes[:, curved] = (slopes[:, curved] + secants(curved, -1)) / 2
            agree, partials, bound = judged(slopes, 1 / 2)
        return agree & ~(self.is_nonlinear & crosses_zero(size, self.steps)), partials, bound

    def _moved_outputs(self, key: str, coordinates: Array, moves: Array) -> Array:
        """The flat outputs with each coordinate moved in turn."""
        inputs, centre = self._quick
        point = inputs[key].copy()
        flat, outputs = point.reshape(-1), self.outputs_at({**inputs, key: point})
        rows = np.empty((len(coordinates), centre.size), centre.dtype)
        before = flat[coordinates]
        for row, (coordinate, old, new) in enumerate(zip(coordinates.tolist(), before, before + moves, strict=True)):
            flat[coordinate] = new
            rows[row] = outputs()
            flat[coordinate] = old
        return rows

    def _budget(self, key: str, chosen: Any, partials: Partials, got: Array) -> Array:
        form = self.working_format(key)
        scale, rounded_once = abs(partials.value) + partials.norm2, 0
        if self.is_nonlinear:
            # A kernel of a nonlinear op works from its rounded outputs, and subtracts terms common to a row.
            scale = scale + partials.bend + _median(abs(got[np.isfinite(got)]))
            # This must not grow with a sum's length: a mean's gradient shrinks with it, and zeros would pass.
            rounded_once = self._largest_term
        rounding = form.eps * (scale + rounded_once) + self.accumulator_eps(form) * partials.norm1
        budget = partials.uncertainty + allowance(form) * rounding + form.smallest_normal
        if share := self.long_sums(self._count_of_terms(partials, got), form):
            budget = budget + share * (np.maximum(partials.norm1, scale) if self.is_nonlinear else partials.norm1)
        if self.counts_roundings(key):
            narrow, size = self.format_for(key), as_double(abs(partials.value))
            stored, rule = self._declared_stored(key)[chosen], self.spec.gradient.stored.get(base_name(key))
            # A rule that names an upstream gradient is complete. Else each term and its slope may be stored too.
            if not rule or rule.names.isdisjoint(self._upstream_by_name):
                stored = stored + 2 * independent(partials.norm1, partials.norm2)
            budget = budget + ulp(size, narrow) + roundings(np.fmax(stored, 2 * size), narrow)
        return np.asarray(budget)

    def _count_of_terms(self, partials: Partials, got: Array) -> int:
        """Of the longest sum: n terms have a 1-norm of at most sqrt(n) times their 2-norm."""
        most = self.flat_upstream.size
        if most <= _FEW_TERMS:
            return most
        ratio = np.fmax.reduce(partials.norm1 / partials.norm2, initial=1)
        return max(min(1 << int(min(ratio**2, most)).bit_length(), most), most // got.size)

    @cached_property
    def _upstream_by_name(self) -> dict[str, Any]:
        return {gradient_name(name): value for name, value in grouped(self.upstream, self.spec.outputs).items()}

    @cached_property
    def _stored(self) -> dict[str, Array]:
        return {}

    def _declared_stored(self, key: str) -> Array:
        """The spec's `gradient_stored`, flat."""
        if key not in self._stored:
            rule, shape = self.spec.gradient.stored.get(base_name(key)), self.evaluation.inputs[key].shape
            sizes = (
                self.evaluation.value_of(rule, "", form=self.format_for(key), of_input=key, **self._upstream_by_name)
                if rule
                else 0
            )
            try:
                self._stored[key] = stretched(np.asarray(sizes), shape).ravel()
            except ValueError:
                assert rule is not None
                cause = f"has the shape {list(np.shape(sizes))}, and {key} has {list(shape)}"
                raise UsageError(f"{rule.origin}: `{rule}` {cause}") from None
        return self._stored[key]

    @cached_property
    def _largest_term(self) -> Any:
        terms = abs(self.flat_upstream) * np.minimum(abs(as_double(self.centre)), 1)
        return terms.max(initial=0) * (2 if self.directions else 1)

    def _crowded(self, key: str, most: int = 2) -> Array:
        """The members of ties of three or more, whose right gradient may lie outside the one-sided derivatives."""
        flat = self.evaluation.inputs[key].ravel()
        if not any("ties" in kink.functions for kink in self.spec.gradient.kinks):
            return np.zeros(flat.size, bool)
        # Values closer than the step are as good as tied.
        ordered, reach = np.sort(flat), 4 * self.steps.at(1, abs(flat), self.format_for(key))
        return np.asarray(
            np.searchsorted(ordered, flat + reach, "right") - np.searchsorted(ordered, flat - reach) > most
        )

    def _partials(self, key: str, chosen: Array, changed: Mapping[str, Array], thorough: bool) -> Partials:
        """`chosen` has flat indices, or rows of them whose elements are equal and move together."""
        base, form = changed.get(key, self.evaluation.inputs[key]), self.format_for(key)
        first = chosen if chosen.ndim == 1 else chosen[:, 0]
        size = abs(base.ravel()[first])

        def moved(coordinate: Any, move: Any) -> Mapping[str, Array]:
            point = base.copy()
            point.flat[coordinate] += move
            return {**changed, key: point}

        def along(unit: complex) -> Estimate:
            def at_level(level: int) -> Slope:
                step = self.steps.at(level, size, form)
                centre = self._sample(changed, level, form)
                values = np.empty((len(OFFSETS), len(chosen), centre[0].size), centre[0].dtype)
                bias = np.zeros_like(values)
                for (row, offset), place in itertools.product(enumerate(OFFSETS), range(len(chosen))):
                    point = moved(chosen[place], unit * offset * step[place])
                    values[row, place], _, bias[row, place] = self._sample(point, level, form) if offset else centre
                height = centre[1] if self.directions else self.noise_height(values, self.flat_terms)
                return slope(values, self._weights, size, step, height, bias if self.directions else None)

            return estimate(at_level, crosses_zero(size, self.steps), form, thorough)

        units = (1, 1j) if np.iscomplexobj(self.case.inputs[key]) else (1,)
        may_kink = thorough and bool(self.spec.gradient.kinks) and not self.directions and ~self._crowded(key)[first]
        return Partials.of([along(unit) for unit in units], may_kink)

    def _change_nearby(self, key: str, chosen: Array, partials: Partials, form: FloatFormat) -> Array:
        """How much the derivatives change when every input moves by about an ulp."""
        rng = np.random.default_rng(0)
        change = np.zeros(len(chosen))
        for _ in range(_NEIGHBOURS):
            nudged = {
                name: np.asarray(
                    array + np.where(np.isinf(array), 0, array) * (form.eps * rng.uniform(-1, 1, array.shape))
                )
                for name, array in self.evaluation.data().items()
            }
            other = self._partials(key, chosen, nudged, thorough=True)
            doubt = other.uncertainty + partials.uncertainty + partials.slack
            change = np.fmax(change, abs(other.value - partials.value) - doubt)
        return change

    def _conditioning_allowance(
        self, key: str, chosen: Array, partials: Partials, got: Array, form: FloatFormat
    ) -> tuple[Array, Array]:
        """For suspect elements: what conditioning and cancellation add to the bound, and which are unresolved."""
        more = allowance(form) * self._change_nearby(key, chosen, partials, form)
        unresolved = np.zeros(len(chosen), bool)
        for place, coordinate in enumerate(chosen if self.is_nonlinear else ()):
            cancellation = Cancellation(self, key, coordinate, form)
            more[place] += cancellation.budget(partials.bend[place])
            may_overflow = cancellation.declared > form.largest / 4
            unresolved[place] = may_overflow or (np.isfinite(got.flat[coordinate]) and cancellation.may_hide_a_jump())
        return more, unresolved

    def _worst_coordinate(self, key: str, got: Array) -> int:
        inputs, form = self.evaluation.inputs, self.format_for(key)
        if not self.directions:
            inputs = self._doubles or inputs  # this only chooses a coordinate, so float64 will do
        base = inputs[key]
        steps = self.steps.at(0, abs(base.ravel()), form) * (~ties(base.ravel()) if self.spec.gradient.kinks else 1)

        def projected(move: Array) -> Array:
            return self._sample({**inputs, key: base + move.reshape(base.shape)}, 0, form)[0]

        return bisected(projected, self._weights, steps, got, may_be_linear=not (self.is_nonlinear or self.directions))

    def _coordinates(self, key: str, got: Array) -> Array:
        if got.size <= _EVERY_COORDINATE_UP_TO // (8 if self.directions else 1):
            return np.arange(got.size)
        not_finite = np.flatnonzero(~np.isfinite(got))[:2]
        chosen = {0, got.size - 1, *not_finite, self._worst_coordinate(key, got.ravel())}
        if self.is_nonlinear and self.counts_roundings(key):
            # A small relative error shows first where the gradient is largest beside its roundings.
            narrow, sizes = self.format_for(key), finite_size(as_double(got.ravel()))
            noise = ulp(sizes, narrow) + roundings(np.fmax(self._declared_stored(key), 2 * sizes), narrow)
            chosen.add(int(np.argmax(sizes / (noise + narrow.smallest_normal))))
        return np.array(sorted(chosen))


def _placed(array: Array, places: Array, values: Array) -> Array:
    """The array with these values put in, widened to longdouble only if they are."""
    array = array.astype(np.result_type(array, values), copy=False)
    array[places] = values
    return array


def _median(values: Array) -> float:
    middle = (values.size - 1) // 2, values.size // 2
    return sum(np.partition(values, middle).take(middle).tolist()) / 2 if values.size else 0.0


def _worst(suspects: Array) -> Array:
    flat = suspects.ravel()
    order = np.argsort(-flat, kind="stable")[:_MOST_SUSPECTS]
    return order[flat[order] > 0]
