"""Gradients of any op, coordinate by coordinate. In a large input, bisection finds the one most in doubt."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from opcheck.arrays import Array, FloatFormat, dtype_name
from opcheck.oracle.budgets import accumulator_eps, allowance
from opcheck.oracle.differences import OFFSETS, Slope, estimate, slope, steps
from opcheck.oracle.expected import Expected
from opcheck.oracle.gradients import ExpectedGradient, GradientOracle, Partials
from opcheck.spec.model import base_name
from opcheck.spec.value_functions import ties

_EVERY_COORDINATE_UP_TO = 64
_MOST_SUSPECTS = 4
_NEIGHBOURS = 3


class GeneralGradients(GradientOracle):
    @cached_property
    def _applies(self) -> bool:
        evaluation = self.evaluation
        return (
            all(np.isfinite(evaluation.inputs[key]).all() for key in self.case.differentiable)
            and not any(np.any(self.forward[key].open) for key in self.upstream)
            and all((abs(evaluation.outputs[k]) <= evaluation.format_of(k).largest).all() for k in self.upstream)
        )

    @cached_property
    def _is_nonlinear(self) -> bool:
        return any(self.spec.output(key).accuracy.model in ("function", "formula") for key in self.upstream)

    def expected(self, key: str, got: Array, suspects: Array | None = None) -> ExpectedGradient:
        form, dtype = self.format_for(key), dtype_name(self.case.inputs[key])
        value = np.zeros(got.size, self.evaluation.inputs[key].dtype if np.iscomplexobj(got) else np.longdouble)
        budget, slack, left_open = (
            np.ones(got.size, np.longdouble),
            np.zeros(got.size),
            np.ones(got.size, bool),
        )
        attempted = unresolved = 0
        singular = self.spec.singular.get(base_name(key))
        if self._applies and got.size and not (singular and np.any(self.evaluation.value_of(singular, ""))):
            chosen = self._coordinates(key, got) if suspects is None else _worst(suspects)
            partials = self._partials(key, chosen, {}, thorough=suspects is not None)
            if suspects is None and partials.is_vague().any():
                partials = self._partials(key, chosen, {}, thorough=True)
            value[chosen], slack[chosen] = partials.value, partials.slack
            budget[chosen] = self._budget(partials, got, form)
            if suspects is not None and not self.spec.is_exact:
                budget[chosen] += allowance(form) * self._change_nearby(key, chosen, partials, form)
                if self._is_nonlinear:
                    budget[chosen] += allowance(form) * form.eps * self._secants(key, chosen)
            left_open[chosen] = ~partials.known | (partials.norm1 > form.largest / 4)
            attempted, unresolved = (
                len(chosen),
                int((partials.is_vague() & ~self._crowded(key)[chosen]).sum()),
            )
        shape = got.shape
        expected = Expected(
            dtype, value.reshape(shape), budget.reshape(shape), left_open.reshape(shape), slack.reshape(shape)
        )
        return ExpectedGradient(expected, attempted, unresolved)

    def _budget(self, partials: Partials, got: Array, form: FloatFormat) -> Array:
        scale = abs(partials.value) + partials.norm2
        if self._is_nonlinear:
            # A kernel of a nonlinear op works from its rounded outputs, and subtracts terms common to a row.
            outputs = np.minimum(abs(self.flat_outputs({})), 1)
            finite = abs(got[np.isfinite(got)]).astype(np.float64)
            typical = np.median(finite) if finite.size else 0
            scale = scale + partials.bend + typical + (abs(self.flat_upstream) * outputs).max(initial=0)
        rounding = form.eps * scale + accumulator_eps(form) * partials.norm1
        return np.asarray(partials.uncertainty + allowance(form) * rounding + form.smallest_normal)

    def _crowded(self, key: str) -> Array:
        """Ties of three or more: their middle places lie outside every one-sided interval."""
        flat = self.evaluation.inputs[key].ravel()
        if not any("ties" in kink.functions for kink in self.spec.kinks):
            return np.zeros(flat.size, bool)
        _, group, counts = np.unique(flat, return_inverse=True, return_counts=True)
        return np.asarray(counts[group] > 2)

    def _partials(self, key: str, chosen: Array, changed: Mapping[str, Array], thorough: bool) -> Partials:
        base = changed.get(key, self.evaluation.inputs[key])
        centre, size = self.flat_outputs(changed), abs(base.ravel()[chosen])

        def outputs_at(coordinate: int, move: Any) -> Array:
            moved = base.copy()
            moved.flat[coordinate] += move
            return self.flat_outputs({**changed, key: moved})

        def along(direction: complex) -> Any:
            def at_step(step: Array) -> Slope:
                values = [
                    [
                        outputs_at(c, direction * offset * h) if offset else centre
                        for c, h in zip(chosen, step, strict=True)
                    ]
                    for offset in OFFSETS
                ]
                return slope(np.array(values), self.flat_upstream, size, step, self.spec.is_exact)

            return estimate(at_step, size, self.format_for(key), thorough)

        directions = (1, 1j) if np.iscomplexobj(self.case.inputs[key]) else (1,)
        may_kink = thorough and bool(self.spec.kinks) and ~self._crowded(key)[chosen]
        return Partials.of([along(direction) for direction in directions], may_kink)

    def _change_nearby(self, key: str, chosen: Array, partials: Partials, form: FloatFormat) -> Array:
        """How much the derivatives change when every input moves by about an ulp."""
        rng = np.random.default_rng(0)
        change = np.zeros(len(chosen))
        for _ in range(_NEIGHBOURS):
            nudged = {
                name: np.asarray(array + array * (form.eps * rng.uniform(-1, 1, array.shape)))
                for name, array in self.evaluation.data().items()
            }
            other = self._partials(key, chosen, nudged, thorough=True)
            doubt = other.uncertainty + partials.uncertainty + partials.slack
            change = np.fmax(change, abs(other.value - partials.value) - doubt)
        return change

    def _secants(self, key: str, chosen: Array) -> Array:
        """The slope from -x to x. Where a normalisation is flat, its gradient is a difference of terms this large."""
        base, centre = self.evaluation.inputs[key], self.flat_outputs({})
        secants = []
        for coordinate in chosen:
            mirrored = base.copy()
            mirrored.flat[coordinate] *= -1
            rise = abs(self.flat_upstream * (self.flat_outputs({key: mirrored}) - centre)).sum()
            secants.append(rise / abs(2 * base.flat[coordinate]))
        return np.where(np.isfinite(secants), secants, 0)

    def _coordinates(self, key: str, got: Array) -> Array:
        if got.size <= _EVERY_COORDINATE_UP_TO:
            return np.arange(got.size)
        not_finite = np.flatnonzero(~np.isfinite(got))[:2]
        return np.unique([0, got.size - 1, *not_finite, self._bisect(key, got.ravel())])

    def _bisect(self, key: str, got: Array) -> int:
        """Follows the half in which the kernel's gradient predicts a random move worse, down to one coordinate."""
        base = self.evaluation.inputs[key]
        rng = np.random.default_rng(got.size)
        signs = rng.choice([-1, 1], got.size) + (1j * rng.choice([-1, 1], got.size) if np.iscomplexobj(got) else 0)
        direction = signs * steps(abs(base.ravel()), self.format_for(key))[0] * np.isfinite(got)
        if self.spec.kinks:
            direction = direction * ~ties(base.ravel())
        predicted = (np.where(np.isfinite(got), got, 0).conj() * direction).real

        def residual(start: int, stop: int) -> Any:
            move = np.zeros_like(direction)
            move[start:stop] = direction[start:stop]
            ahead, behind = (self.flat_outputs({key: base + sign * move.reshape(base.shape)}) for sign in (1, -1))
            return (self.flat_upstream.conj() * (ahead - behind)).real.sum() / 2 - predicted[start:stop].sum()

        start, stop = 0, got.size
        whole = residual(start, stop)
        while stop - start > 1:
            middle = (start + stop) // 2
            left = residual(start, middle)
            if abs(left) >= abs(whole - left):
                stop, whole = middle, left
            else:
                start, whole = middle, whole - left
        return start


def _worst(suspects: Array) -> Array:
    flat = suspects.ravel()
    order = np.argsort(-flat, kind="stable")[:_MOST_SUSPECTS]
    return order[flat[order] > 0]
