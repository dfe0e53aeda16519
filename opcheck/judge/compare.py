"""Compares each element of a result with its expected value, within its own error budget."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from opcheck.backends.outcome import POISON_BYTES
from opcheck.cases.case import place
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, everywhere, float_format, number_text, plain, stretched
from opcheck.judge.conduct import is_comparable
from opcheck.judge.verdict import Fault
from opcheck.oracle.expected import Expected

Index = tuple[int, ...]
_USUAL_ULPS = 32  # about the budget of a result in which nothing cancels


def widened(expected: Expected, multiple: float) -> Expected:
    """The same expected value with a multiple of its budget. A result that must be exact stays exact."""
    if multiple == 1 or expected.budget is None:
        return expected
    closer = expected.closer
    return replace(
        expected, budget=expected.budget * multiple, closer=(lambda: widened(closer(), multiple)) if closer else None
    )


def comparable(got: Array, dtype: str) -> Array | None:
    """A result in a form that can be compared with values of `dtype`. None if its own dtype is too narrow for that."""
    if dtype_name(got) == dtype:
        return got
    return None if not is_comparable(got, dtype) else cast(got, dtype) if dtype in dtypes.INEXACT else got


def excess(got: Array, expected: Expected) -> Array | None:
    """Each element's error as a multiple of its budget, and 0 where it is open. None if all bits agree."""
    if expected.budget is not None:
        return measured_excess(got, expected)
    if got.dtype == expected.value.dtype and got.tobytes() == expected.value.tobytes():
        return None
    return np.where(expected.open | _same(plain(got), plain(expected.value), expected.zero_sign), 0.0, np.inf)


def closest(got: Array, expected: Expected) -> tuple[Expected, Array | None]:
    """The expected value and the `excess`. A measured budget is measured again while some element is past it."""
    ratios, looks = excess(got, expected), 0
    while expected.closer and ratios is not None and ratios.max(initial=0) > 1:
        # A first measurement can be too small at a few elements. If many are far off, measuring more will not help.
        if looks and np.count_nonzero(ratios > 1000) > 8 + ratios.size / 100:
            break
        if looks and expected.is_costly and np.median(ratios) > 4 * fail_ratio(expected.dtype):
            break
        expected, looks = expected.closer(), looks + 1
        ratios = excess(got, expected)
    return expected, ratios


def _same(got: Array, value: Array, zero_sign: bool) -> Any:
    if np.iscomplexobj(got) or np.iscomplexobj(value):
        return _same(got.real, value.real, zero_sign) & _same(got.imag, value.imag, zero_sign)
    if got.dtype != value.dtype and "f" not in (got.dtype.kind, value.dtype.kind):
        return got.astype(object) == value.astype(object)
    equal = got == value
    if zero_sign:
        equal = equal & (np.signbit(got) == np.signbit(value))
    return equal | ((got != got) & (value != value))


def measured_excess(got: Array, expected: Expected) -> Array:
    value, budget = expected.value, expected.budget
    assert budget is not None
    got = got.astype(np.result_type(value, np.complex64) if got.dtype.kind == "c" else value.dtype)
    error = abs(got - value)
    if expected.slack is None:
        ratios = np.asarray(error / budget, np.float64)
        if everywhere(np.isfinite(ratios)):
            return ratios if expected.open is np.False_ else np.where(expected.open, 0.0, ratios)
    if not everywhere(np.isfinite(error)):
        largest = float_format(expected.dtype).largest
        error = _distance(got.real, value.real, largest)
        if np.iscomplexobj(got):
            error = np.hypot(error, _distance(got.imag, value.imag, largest))
            error = np.where(np.isnan(value) & np.isnan(got), 0, error)  # NaN in either part is NaN
            if not expected.componentwise:
                error = np.where(~np.isfinite(value) & ~np.isfinite(got), 0, error)
    if expected.slack is not None:
        error = np.maximum(error - expected.slack, 0)
    ratios = np.asarray(error / budget, np.float64)
    return np.where(expected.open | (error == 0), 0.0, np.where(np.isnan(ratios), np.inf, ratios))


def _distance(got: Array, value: Array, largest: float) -> Array:
    """NaN matches only NaN. An infinity counts as any number of its sign from the largest float up."""
    to_overflow = np.maximum(largest - value * np.sign(got), 0)
    distance = np.where(np.isinf(got) & (np.sign(got) == np.sign(value)), to_overflow, abs(got - value))
    return np.where(np.isnan(got) & np.isnan(value), 0, np.where(np.isnan(distance), np.inf, distance))


def fail_ratio(dtype: str) -> float:
    """Up to this multiple of the budget is a warning."""
    return 2.0 if dtype in dtypes.HALVES else 16.0


def passing_share(ratios: Array | None, expected: Expected) -> float | None:
    """The largest share of its budget that a passing element uses."""
    if ratios is None or expected.budget is None:
        return None
    worst = float(ratios.max(initial=0))
    return worst if worst <= 1 else float(ratios.max(initial=0, where=ratios <= 1))


def judged_elements(expected: Expected) -> int:
    if not expected.open.ndim:
        return 0 if expected.open else expected.value.size
    return int(expected.value.size - np.count_nonzero(stretched(expected.open, expected.value.shape)))


@dataclass(slots=True)
class Comparison:
    """One result of a kernel, with what it was compared against and how far off each element is."""

    subject: str
    got: Array
    expected: Expected
    # Each element's error as a multiple of its budget, against the nearest of `expected` and `alternatives`.
    # None if all bits agree, or if a wrong shape or dtype leaves nothing to compare.
    ratios: Array | None
    alternatives: tuple[Expected, ...] = ()  # for the other ways in which a right kernel may read the inputs
    # For an elementwise op: an index of the tensor to one of the output, and a mask of the output to one of the tensor.
    to_element: Callable[[Index], Index] | None = None
    from_elements: Callable[[Array], Array] | None = None
    absent: bool = False  # `got` is zeros that stand in for None

    def fault(self, excused: Array | None = None) -> Fault | None:
        """Names the first element that fails, or else the worst warning. `excused` is a mask of the output."""
        if (ratios := self.ratios) is None:
            return None
        if excused is not None and self.from_elements:
            ratios = np.where(self.from_elements(excused), 0, ratios)
        if not ratios.size or ratios.max() <= 1:
            return None
        failing = ratios > fail_ratio(self.expected.dtype)
        fault = self.fault_at(int(np.argmax(failing if failing.any() else ratios)))
        error, has_special = self._size_of_errors(failing if failing.any() else ratios > 1)
        return replace(fault, error=error, has_special=has_special)

    def _size_of_errors(self, wrong: Array) -> tuple[float, bool]:
        """Relative to the larger of the two values. Where terms cancel, the budget shows how large they were."""
        expected, wide = self.expected, np.longdouble if self.got.dtype.itemsize >= 8 else np.float64
        pair = (plain(np.broadcast_to(one, wrong.shape)[wrong]) for one in (self.got, expected.value))
        got, right = (np.asarray(one, np.result_type(one, wide)) for one in pair)
        scale = np.maximum(abs(got), abs(right))
        is_finite = np.isfinite(got) & np.isfinite(right)
        if expected.dtype in dtypes.INEXACT:
            form = float_format(expected.dtype)
            is_finite &= abs(right) <= form.largest
            terms = 0 if expected.budget is None else np.broadcast_to(expected.budget, wrong.shape)[wrong] / form.eps
            scale = np.maximum(np.maximum(scale, terms / _USUAL_ULPS), form.smallest_normal)
        errors = (abs(got - right) / scale)[is_finite]
        return min(float(errors.max(initial=0)), 1.0), not is_finite.all()

    def fault_at(self, position: int) -> Fault:
        """For the element at this flat position, which is past its budget."""
        assert self.ratios is not None
        index = tuple(map(int, np.unravel_index(position, self.ratios.shape)))
        ratio = float(self.ratios[index])
        kind, message = self._describe(index, ratio)
        return Fault(
            kind=kind,
            subject=self.subject,
            message=message,
            grade="fail" if ratio > fail_ratio(self.expected.dtype) else "warn",
            severity=ratio,
            element=self.to_element(index) if self.to_element else None,
            outside=self.fault if self.from_elements else None,
            index=index,
            wrong_numbers=True,
            near_miss=ratio < 1000 or self._has_right_leading_digits(index),
        )

    def _has_right_leading_digits(self, index: Index) -> bool:
        got, right = complex(self.got[index]), complex(self.expected.value[index])
        share = 2.0**-5 if self.expected.dtype in dtypes.HALVES else 2.0**-8
        return bool(0 < np.abs(got - right) <= share * np.abs(right) or (got == right != 0))

    def _describe(self, index: Index, ratio: float) -> tuple[str, str]:
        expected, dtype = self.expected, self.expected.dtype
        got, right = self.got[index], cast(expected.value[index], dtype)[()]
        where = place(self.subject, index)
        shown, wanted = number_text(got, dtype_name(self.got)), number_text(right, dtype)
        raw = np.asarray(got).tobytes()
        if self.absent:
            return "value", f"{self.subject} is None, expected {wanted} for {where}"
        if len(raw) > 1 and any(raw == bytes([poison]) * len(raw) for poison in POISON_BYTES):
            return "memory", f"{where} is uninitialised memory, expected {wanted}"
        message = f"{where} is {shown}, expected {wanted}"
        if not (np.isfinite(complex(got)) and np.isfinite(complex(right))):
            return "special", message
        if complex(got) == complex(right) and expected.zero_sign:
            return "signed-zero", f"{message} (moved data keeps the sign of a zero)"
        if expected.slack is not None and expected.slack[index] > 0 and dtype in dtypes.GROUPS["float"]:
            low, high = (number_text(expected.value[index] + side * expected.slack[index], dtype) for side in (-1, 1))
            return "value", f"{where} is {shown}, expected a subgradient from {low} to {high}"
        if expected.budget is not None and dtype in dtypes.LOW_FLOATS:
            return "value", f"{message} (the nearest to {float(expected.value[index]):.6g})"
        if expected.budget is None or np.isinf(ratio):
            return "value", f"{message} (exact)"
        if ratio >= 1000:
            return "value", f"{message} (to within {float(expected.budget[index]):.1g})"
        return "value", f"{message} ({ratio:.3g} times the budget)"
