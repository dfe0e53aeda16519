"""The error that each element of a right kernel's output may have. docs/numerics.md gives the reasons."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from opcheck.core.arrays import EXPONENT_BITS, Array, FloatFormat, everywhere, float_format
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.growth import growth_of_sum, length_of_sum
from opcheck.oracle.halves import SINGLE, roundings, works_in_float32
from opcheck.oracle.terms import on_sizes, under_other_signs
from opcheck.spec.records import Accuracy
from opcheck.spec.rules import evaluate

_PERTURBATION = 2.0**-26
_PERTURBATIONS = 6
_LARGEST = np.finfo(np.float64).max


def allowance(form: FloatFormat) -> int:
    """K: the number of rounding errors that a library function may accumulate."""
    return 4 if form.bits == 16 else 16


def ulp(size: Array, form: FloatFormat) -> Array:
    """The spacing of the format at each non-negative size."""
    if size.dtype == np.float64:
        # Without its fraction bits a number is the power of two below it. frexp and ldexp take ten times as long.
        power = (size.view(np.uint64) & EXPONENT_BITS).view(np.float64)
        return np.asarray(np.maximum(power, form.smallest_normal) * form.eps)
    exponent = np.frexp(np.maximum(size, form.smallest_normal))[1]
    return np.asarray(np.ldexp(size.dtype.type(form.eps), exponent - 1))


def finite_size(values: Array) -> Array:
    """|x| with every part that is not finite counted as zero, so that the other part keeps a budget."""
    if values.dtype == object:
        return np.asarray(abs(values), object)
    size = np.asarray(abs(values))
    finite = np.isfinite(size)
    if everywhere(finite):
        return size
    if values.dtype.kind != "c":
        return np.where(finite, size, 0)
    real, imaginary = (np.where(np.isfinite(part), part, 0) for part in (values.real, values.imag))
    return np.asarray(np.minimum(np.hypot(real, imaginary), np.finfo(real.dtype).max))


def narrowed(sizes: Array) -> Array:
    return sizes if sizes.dtype != np.longdouble else np.asarray(np.minimum(sizes.astype(np.float64), _LARGEST))


class ErrorBudget:
    """The error bound of each element of one output, and the elements in which an intermediate overflows."""

    def __init__(self, evaluation: Evaluation, key: str, value: Array, flushes: bool, closely: bool = False) -> None:
        self._evaluation, self._key, self._closely = evaluation, key, closely
        self.may_grow = False  # if it is worked out `closely`
        self._accuracy: Accuracy = evaluation.spec.output(key).accuracy
        self._form = form = evaluation.format_of(key)
        self._accumulator = evaluation.accumulator(form)
        self._in_float32 = bool(self._accuracy.stored) and works_in_float32(form, self._accumulator)
        self._size = narrowed(finite_size(value))  # a budget needs few digits, and longdouble is slow
        self._is_wide = value.dtype.char in "gG"
        self.terms: Any = 0  # the size of what is added up on the way, where that exceeds the result
        self._ulp = ulp(self._size, form)
        self._flushes = flushes
        self._tiny = form.smallest_normal if flushes or self._accuracy.underflows else form.smallest_subnormal
        self.overflows: Any = overflow_on_the_way(evaluation, key, form.largest * (1 - 4 * form.eps))
        bound = _MODELS[self._accuracy.model](self)
        if form.bits == 64 and not self._is_wide:
            bound = 2 * bound  # the reference is no more precise than the kernel
        self.bound: Array = np.asarray(bound)

    def _arithmetic(self) -> Any:
        rule = self._accuracy.ulps
        bound = self._ulp * (self._evaluation.spread(rule, self._key) if rule else 2)
        if self._accuracy.scale:
            scale = self._evaluation.spread(self._accuracy.scale, self._key)
            self.terms = narrowed(np.where(np.isfinite(scale), scale, 0))
            bound = bound + self._form.eps * self.terms
        if not self._flushes:
            return bound
        # Each part of a complex result is a sum of two products.
        return bound + (bound > 0) * self._tiny * (4 if np.iscomplexobj(self._evaluation.outputs[self._key]) else 1)

    def _formula(self) -> Any:
        scale: Any = 0
        working = SINGLE if self._in_float32 else self._form
        rounding = working.eps * self._size if self._in_float32 else self._ulp
        if (rule := self._accuracy.scale) or self._accuracy.model == "formula":
            scale = self._evaluation.spread(rule, self._key, form=working) if rule else self._measured_sensitivity()
            self.terms = scale = np.where(np.isfinite(scale), scale, 0)
            rounding = rounding + working.eps * scale
        bound = allowance(working) * rounding + self._tiny + self._narrow_roundings()
        if self._accuracy.length or not (self._accuracy.scale or self._evaluation.spec.elementwise):
            bound = bound + self._growth() * self._accumulator.eps * np.maximum(self._size, scale)
        return bound

    def _narrow_roundings(self) -> Any:
        """Of the result, in either direction, and of what the spec says that a 16-bit kernel stores."""
        if self._form.bits != 16 or not (rule := self._accuracy.stored):
            return 0
        return self._ulp + roundings(self._evaluation.spread(rule, self._key), self._form)

    def _measured_sensitivity(self) -> Any:
        """How far the output moves when every input moves by a relative amount."""
        evaluation = self._evaluation
        base = evaluation.outputs[self._key]

        def moved(factors: dict[str, Any]) -> Any:
            inputs = {key: array * (1 + _PERTURBATION * factors.get(key, 0)) for key, array in data.items()}
            return abs(evaluation.run(evaluation.inputs | inputs)[self._key] - base) / _PERTURBATION

        data = evaluation.data()
        if evaluation.spec.elementwise:
            # The smaller side, so that a jump next to the input does not count as sensitivity.
            return sum(np.fmin(moved({key: 1}), moved({key: -1})) for key in data)
        rng = np.random.default_rng(0)
        draws = [{key: rng.standard_normal(v.shape) for key, v in data.items()} for _ in range(_PERTURBATIONS)]
        return np.fmax.reduce([moved(factors) for factors in draws])

    def _length(self) -> int:
        return length_of_sum(self._evaluation, self._key)

    def _growth(self) -> float:
        data, is_sum = list(self._evaluation.data().values()), self._accuracy.model == "sum"
        return growth_of_sum(self._evaluation, self._length(), data, is_sum, self._accumulator)

    def _sum(self) -> Any:
        form, accumulator = self._form, self._accumulator
        terms, of_factors = self._terms_of_sum()
        self.terms = terms
        # Products of 16-bit floats are formed in float32, and wider ones in their own dtype.
        room = min(max(form.largest, float_format("float32").largest), accumulator.largest)
        self.overflows = self.overflows | (terms > room * (1 - 4 * form.eps))
        least = max(min(self._tiny, 2.0**-149), accumulator.smallest_subnormal)
        underflow = self._length() * (4 * max(self._tiny, least) if self._flushes else least)
        # The products are rounded even if the accumulator is wider.
        rounding = 4 * max(accumulator.eps, min(form.eps, 2.0**-23)) + self._growth() * accumulator.eps
        of_result = self._narrow_roundings() + (0 if self._in_float32 else 4 * self._ulp)
        return of_result + of_factors + rounding * terms + underflow

    def _terms_of_sum(self) -> tuple[Any, Any]:
        """The sum of their sizes, and the error of any factors that a 16-bit kernel computes first and stores."""
        evaluation, key = self._evaluation, self._key
        sizes = _sizes_of_data(evaluation)
        signed = on_sizes(evaluation, key, sizes)
        total = abs(signed)
        # Other signs cost many calls of the reference, so they wait for a sign of a subtraction, or for a failure.
        is_too_small = np.count_nonzero((signed.real < 0) | (2 * total < self._size))
        self.may_grow = not (self._closely or is_too_small)
        if self.may_grow or not (terms := under_other_signs(evaluation, key, sizes, total)):
            return total, 0
        # Without `stored`, a difference and its product with a scale are taken to be rounded.
        of_factors = 4 * np.fmax(terms.typical, self._size) * (self._form.bits == 16 and not self._accuracy.stored)
        return np.fmax(terms.total, self._size), roundings(of_factors, self._form)

    def _fft(self) -> Any:
        evaluation = self._evaluation
        name, signal = next(iter(evaluation.data().items()))
        rule = self._accuracy.axes
        axes = tuple(np.atleast_1d(evaluate(rule, evaluation.call)).tolist() if rule else range(signal.ndim))
        if not self._size.size or not signal.size:
            return self._ulp
        length = math.prod(max(signal.shape[axis], self._size.shape[axis]) for axis in axes)
        # The response to an impulse is flat, and its height is the transform's normalisation.
        impulse = np.zeros_like(signal)
        impulse.flat[0] = 1
        gain = abs(evaluation.run(evaluation.inputs | {name: impulse})[self._key]).max()
        sizes = abs(signal)
        norm = np.hypot.reduce(sizes, axis=axes[:1], keepdims=True)
        for axis in axes[1:]:
            norm = np.hypot.reduce(norm, axis=axis, keepdims=True)
        total = sizes.sum(axis=axes, keepdims=True)
        # A real output from half a spectrum counts most bins twice; butterflies add before they scale.
        self.overflows = self.overflows | (np.isfinite(total) & (total > self._form.largest / 4))
        if not np.iscomplexobj(evaluation.outputs[self._key]):
            norm = norm * math.sqrt(2)
            self.overflows = self.overflows | ~np.isfinite(total)
        self.terms = gain * norm
        rounding = 4 * max(math.log2(length), 1) * self._form.eps * (self.terms + self._size)
        # Where one bin holds most of the energy, rounded twiddle factors leak it into a few others.
        leakage = 2 * self._form.eps * self._size.max(axis=axes, keepdims=True)
        return 4 * self._ulp + rounding + leakage + 4 * length * self._tiny


_MODELS: dict[str, Callable[[ErrorBudget], Any]] = {
    "arithmetic": ErrorBudget._arithmetic,
    "function": ErrorBudget._formula,
    "formula": ErrorBudget._formula,
    "sum": ErrorBudget._sum,
    "fft": ErrorBudget._fft,
}


def overflow_on_the_way(evaluation: Evaluation, key: str, largest: Any, smallest: Any = None) -> Any:
    """Where an intermediate that the spec declares leaves the dtype's range although no input is infinite."""
    overflows: Any = np.False_
    for rule in evaluation.spec.output(key).accuracy.intermediates:
        value = evaluation.spread(rule, key)
        if smallest is not None:
            overflows = overflows | (value > largest) | (value < smallest)
            continue
        from_finite: Any = np.isfinite(value)
        if evaluation.spec.elementwise:
            from_finite = from_finite | reduce(np.logical_and, map(np.isfinite, evaluation.data().values()))
        overflows = overflows | ((abs(value) > largest) & from_finite)
    return overflows


def _sizes_of_data(evaluation: Evaluation) -> dict[str, Array]:
    return {name: finite_size(array).astype(array.dtype) for name, array in evaluation.data().items()}


def sum_of_sizes(evaluation: Evaluation, key: str) -> Any:
    """The op applied to the sizes of its finite inputs: a bound on the partial sums in any order of summation."""
    return abs(on_sizes(evaluation, key, _sizes_of_data(evaluation)))
