"""A first look at an elementwise op's derivatives: central secants in float64, at a tenth of the full cost.

They claim no more uncertainty than the full derivative would, so a kernel that agrees with them passes that too.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from opcheck.core.arrays import Array, FloatFormat, as_double
from opcheck.oracle.budgets import allowance
from opcheck.oracle.differences import FIRST_ORDER, power_above
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.gradients import REFERENCE_NOISE, Partials

_SMALLEST = 2.0**-900  # below, a step or a rise could be subnormal


class Secants:
    def __init__(
        self,
        evaluation: Evaluation,
        output: str,
        points: Mapping[str, Array],
        upstream: Array,
        terms: Array,
    ) -> None:
        """All are flat, with an entry for each element of the output."""
        self._evaluation, self._output, self._upstream = evaluation, output, upstream
        self._points = {key: as_double(array) for key, array in points.items()}
        self._centre = as_double(evaluation.outputs[output]).ravel()
        self._weight = abs(upstream)
        self._height: Any = 0 if evaluation.spec.is_exact else np.maximum(abs(self._centre), as_double(terms))

    def partials(self, key: str, form: FloatFormat, applies: Array) -> Partials:
        """They are marked as known where the function is nearly linear over the step."""
        point = self._points[key]
        size = abs(point)
        step = power_above(np.maximum(size, 1)) * FIRST_ORDER.size
        found = self._secant(key, slice(None), size, step, step)
        # A secant errs by about the square of its curvature, over its slope.
        is_close = (found.bend * step / size) ** 2 <= found.norm1 * (found.uncertainty + form.eps * found.norm1)
        places = np.flatnonzero(applies & ~(found.known & is_close))
        if not places.size or not (places := places[(size[places] < 0.5) & (size[places] > _SMALLEST)]).size:
            return found
        # A function that bends on the scale of a small x is straight at a step relative to it.
        relative = power_above(size[places]) * FIRST_ORDER.size
        finer = self._secant(key, places, size[places], relative, step[places])
        real_noise = self._noise(places, size[places], relative, finer.norm1)
        better = finer.known & (real_noise <= 2 * finer.uncertainty + allowance(form) * form.eps * finer.norm1)
        return found.updated(places[better], Partials(*[part[better] for part in finer]))

    def _noise(self, places: Any, size: Array, step: Array, slope: Array) -> Any:
        height = self._weight[places] * self._height[places] if np.ndim(self._height) else 0
        return REFERENCE_NOISE * (height + size * slope) / step

    def _secant(self, key: str, places: Any, size: Array, step: Array, longest: Array) -> Partials:
        points = {name: array[places] for name, array in self._points.items()}
        centre, weight, parts = self._centre[places], self._weight[places], []
        for unit in (1, 1j) if points[key].dtype.kind == "c" else (1,):
            move = step if unit == 1 else unit * step
            ahead = self._evaluation.run(points | {key: points[key] + move})[self._output] - centre
            behind = centre - self._evaluation.run(points | {key: points[key] - move})[self._output]
            slope = (ahead + behind) / (2 * step)
            norm, curve = weight * abs(slope), weight * abs(ahead - behind) / step
            noise = self._noise(places, size, longest, norm)
            is_straight = (curve <= 1e-3 * norm + 2 * noise) & (norm + noise < np.inf)
            value = (self._upstream[places].conj() * slope).real
            parts.append(Partials(value, np.zeros(len(size)), noise, norm, norm, curve * (size / step), is_straight))
        return parts[0] if len(parts) == 1 else parts[0].with_imaginary(parts[1])
