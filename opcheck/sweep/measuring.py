"""Each element's error in ulp, and as a share of the budget that `run` gives it."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opcheck import dtypes
from opcheck.arrays import Array, dtype_name, float_format, plain
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.checks.compare import excess, measured_excess, widened
from opcheck.declaration import FLUSH_SUBNORMALS, TF32
from opcheck.oracle.budgets import allowance, finite_size, overflow_on_the_way, ulp
from opcheck.oracle.evaluation import Evaluation, Reference
from opcheck.oracle.expected import Expected, expected_output, other_readings
from opcheck.oracle.precise import MOST_ELEMENTS, corrected, has_second_opinion

_CACHED = 2**15  # elements, of which a few arrays fit in the cache of one core
_EXPONENT = np.uint64(0x7FF << 52)
_FLOAT32 = float_format("float32")


@dataclass
class Errors:
    value: Array  # the expected one
    ulps: Array  # 0 where the element is open, and infinite for NaN or infinity in the wrong place
    shares: Array | None  # None, or 0, where the screen showed that a share is no record
    open: Any = np.False_

    def flattened(self) -> "Errors":
        shares = None if self.shares is None else self.shares.reshape(-1)
        return Errors(
            self.value.ravel(), self.ulps.ravel(), shares, np.broadcast_to(self.open, self.ulps.shape).ravel()
        )


def flushes(conventions: Collection[str], dtype: str) -> bool:
    return FLUSH_SUBNORMALS in conventions and dtype != "float16"


def ulp_errors(got: Array, value: Array, flushed: bool) -> Array:
    """A result that a convention allows to be flushed has no error if it is."""
    dtype = dtype_name(got)
    if dtype not in dtypes.INEXACT:
        return np.asarray(abs(got.astype(np.float64) - value.astype(np.float64)))
    form, value = float_format(dtype), np.asarray(plain(value) + np.zeros(()))
    if flushed:
        value = value.copy()
        for own, right in ((got.real, value.real), (got.imag, value.imag))[: 1 + np.iscomplexobj(value)]:
            right[(own == 0) & (abs(right) < form.smallest_normal)] = 0
    return measured_excess(got, Expected(dtype, value, ulp(finite_size(value), form), componentwise=False))


class Meter:
    def __init__(self, reference: Reference, support: Support, attrs: dict[str, Any]) -> None:
        self._reference, self._support, self._attrs = reference, support, attrs
        self.record = 0.0  # the largest share that has passed

    def evaluated(self, inputs: dict[str, Array]) -> Evaluation:
        return Evaluation(self._reference, self._support, Case(self._reference.spec.op, "forward", inputs, self._attrs))

    def expected(self, evaluation: Evaluation, key: str, conventions: Collection[str]) -> Expected:
        is_exact = evaluation.spec.output(key).accuracy.is_exact
        return widened(expected_output(evaluation, key, conventions), 1 if is_exact else self._support.budget_multiple)

    def errors(self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str]) -> Errors:
        sure = self._least_budget(evaluation, key, got, conventions)
        errors = self._screened(evaluation, key, got, conventions, sure) if sure else None
        errors = errors or self.in_full(evaluation, key, got, conventions)
        if errors.shares is not None:
            self.record = max(self.record, float(errors.shares.max(initial=0, where=errors.shares <= 1)))
        return errors

    def _least_budget(self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str]) -> float:
        """In ulp, what every element's budget is known to reach. 0 where the screen does not apply."""
        spec, value = evaluation.spec, evaluation.outputs[key]
        accuracy = spec.output(key).accuracy
        has_scalars = any(spec.attrs_by_name[name].kind == "scalar" for name in self._attrs)
        if (
            not spec.elementwise
            or got.dtype != np.float32
            or value.dtype != np.float64
            or has_scalars
            or TF32 in conventions
        ):
            return 0
        if FLUSH_SUBNORMALS in conventions:
            sizes = (abs(array) for array in (value, *evaluation.inputs.values()))
            if any(np.iscomplexobj(v) for v in evaluation.inputs.values()) or any(
                ((size > 0) & (size < _FLOAT32.smallest_normal)).any() for size in sizes
            ):
                return 0
        least = {"function": allowance(_FLOAT32), "formula": allowance(_FLOAT32), "arithmetic": 2}.get(
            accuracy.model, 0
        )
        if accuracy.model == "arithmetic" and accuracy.ulps:
            least = np.min(evaluation.value_of(accuracy.ulps, key))
        return least * self._support.budget_multiple

    def _screened(
        self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str], sure: float
    ) -> Errors | None:
        """Budgets are worked out only for the elements that may break theirs, or come closer to it than any so far."""
        value, rule = evaluation.outputs[key], evaluation.spec.output(key).unjudged
        left_open = overflow_on_the_way(evaluation, key, _FLOAT32.largest * (1 - 4 * _FLOAT32.eps))
        if rule and np.any(declared := evaluation.value_of(rule, key)):
            left_open = left_open | np.asarray(declared, bool)
        ulps = _float32_ulps(got, value)
        if left_open.any():
            np.copyto(ulps, 0, where=left_open)
        errors, threshold = Errors(value, ulps, None, left_open), sure * self.record * (1 - 2**-20)
        if ulps.max() <= threshold:
            return errors
        places = np.flatnonzero(ulps > threshold)
        if places.size > got.size // 2:
            return None
        part = self.evaluated({name: values[places] for name, values in evaluation.case.inputs.items()})
        own = self.in_full(part, key, got[places], conventions)
        errors.value, errors.shares = value.copy(), np.zeros(got.shape)
        errors.open = np.broadcast_to(left_open, got.shape).copy()
        errors.value[places], errors.ulps[places], errors.open[places] = own.value, own.ulps, own.open
        errors.shares[places] = 0 if own.shares is None else own.shares
        return errors

    def in_full(self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str]) -> Errors:
        errors = self._against(evaluation, key, got, conventions)
        if errors.shares is None:
            return errors
        for reading in other_readings(evaluation, conventions):
            other = self._against(Evaluation(self._reference, self._support, reading), key, got, conventions)
            shares = np.zeros(got.shape) if other.shares is None else other.shares
            # A reading that leaves the element open clears it, as it does in `run`.
            is_closer = (other.ulps < errors.ulps) & (~other.open | (errors.shares > 1))
            errors.value = np.where(is_closer, other.value, errors.value)
            errors.ulps = np.where(is_closer, other.ulps, errors.ulps)
            errors.shares = np.where(is_closer | (errors.shares > 1), np.minimum(errors.shares, shares), errors.shares)
        if errors.shares.max() > 1 and has_second_opinion(evaluation):
            return self._judged_precisely(evaluation, key, got, conventions, errors)
        return errors

    def _against(self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str]) -> Errors:
        expected = self.expected(evaluation, key, conventions)
        shares = excess(got, expected)
        if shares is None or not shares.any():
            return Errors(expected.value, np.zeros(got.shape), None, expected.open)
        ulps = ulp_errors(got, expected.value, flushes(conventions, expected.dtype))
        overflows_early = (shares > 1) & np.isinf(plain(got)) & np.isfinite(plain(expected.value))
        return Errors(
            expected.value, np.select([shares == 0, overflows_early], [0, np.inf], ulps), shares, expected.open
        )

    def _judged_precisely(
        self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str], errors: Errors
    ) -> Errors:
        """As in `run`: if mpmath clears one of the worst, the reference alone condemns none of the rest."""
        assert errors.shares is not None
        suspects = np.flatnonzero(errors.shares > 1)
        worst = suspects[np.argsort(-errors.shares[suspects], kind="stable")[:MOST_ELEMENTS]]
        part = self.evaluated({name: values[worst] for name, values in evaluation.case.inputs.items()})
        again = self._against(corrected(part, key, np.arange(worst.size)), key, got[worst], conventions)
        shares = np.zeros(worst.size) if again.shares is None else again.shares
        errors = replace(errors, value=errors.value.copy(), open=np.broadcast_to(errors.open, got.shape).copy())
        assert errors.shares is not None
        if (shares <= 1).any():
            errors.shares[suspects], errors.ulps[suspects], errors.open[suspects] = 0, 0, True
        errors.value[worst], errors.ulps[worst], errors.shares[worst] = again.value, again.ulps, shares
        errors.open[worst] = again.open
        return errors


def _float32_ulps(got: Array, value: Array) -> Array:
    """`ulp_errors` in a few passes. It may overstate the error of an infinity, which the budget then looks at."""
    ulps = np.empty(got.size)
    for start in range(0, got.size, _CACHED):
        own, right, errors = (array[start : start + _CACHED] for array in (got, value, ulps))
        if not math.isfinite(own[0]) and _agree_beyond_numbers(own, right).all():
            errors[:] = 0
            continue
        errors[:] = own
        errors -= right
        np.abs(errors, out=errors)
        errors *= _per_ulp(right)
        if not errors.max() < np.inf:
            np.copyto(errors, np.inf, where=errors != errors)
            np.copyto(errors, 0, where=_agree_beyond_numbers(own, right))
    return ulps


def _per_ulp(value: Array) -> Any:
    """One over float32's spacing at each value. Inputs in a row mostly have their values in one binade."""
    low, high = float(value.min()), float(value.max())
    if low * high > 0 or max(-low, high) < _FLOAT32.smallest_normal:
        near, far = (math.frexp(max(abs(end), _FLOAT32.smallest_normal))[1] for end in (low, high))
        if near == far and math.isfinite(high - low):
            return math.ldexp(1 / _FLOAT32.eps, 1 - near)
    binade = (value.view(np.uint64) & _EXPONENT).view(np.float64)
    return 1 / _FLOAT32.eps / np.maximum(binade, _FLOAT32.smallest_normal, out=binade)


def _agree_beyond_numbers(got: Array, value: Array) -> Any:
    rounded = value.astype(np.float32)
    return ((got == rounded) & np.isinf(got)) | ((got != got) & (rounded != rounded))
