"""Each element's error in ulp, beside the judge's measure of it: its share of the budget."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, float_format, plain
from opcheck.core.declaration import FLUSH_SUBNORMALS
from opcheck.judge.compare import Comparison, measured_excess
from opcheck.judge.forward import ForwardCheck
from opcheck.judge.verdict import Fault
from opcheck.oracle.base import Oracle
from opcheck.oracle.budgets import finite_size, ulp
from opcheck.oracle.evaluation import Evaluation
from opcheck.oracle.expected import Expected
from opcheck.tools.sweep import screen


@dataclass
class Errors:
    """Of one output, with every array flat."""

    ulps: Array  # 0 where the element is not judged, and infinite for NaN or infinity in the wrong place
    open: Any  # a mask of the elements that are not judged
    shares: Array | None = None  # 0 where the screen passed the element; None if it passed all, or all are exact
    fault_at: Callable[[int], Fault] | None = None  # for an element whose share is over 1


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


def errors_of(comparison: Comparison, conventions: Collection[str]) -> tuple[Errors, Array]:
    """With the expected values. Where a kernel may read its inputs in several ways, the nearest one counts."""
    got, expected, shares = comparison.got, comparison.expected, comparison.ratios
    value, left_open = expected.value, expected.open
    left_open = np.broadcast_to(left_open, got.shape).ravel() if np.any(left_open) else np.False_
    if shares is None or not (shares.any() or comparison.alternatives):
        return Errors(np.zeros(got.size), left_open), value
    flushed = flushes(conventions, expected.dtype)
    ulps = ulp_errors(got, value, flushed)
    for other in comparison.alternatives:
        is_closer = (own := ulp_errors(got, other.value, flushed)) < ulps
        value, ulps = np.where(is_closer, other.value, value), np.where(is_closer, own, ulps)
    overflows_early = (shares > 1) & np.isinf(plain(got)) & np.isfinite(plain(value))
    ulps = np.select([shares == 0, overflows_early], [0, np.inf], ulps)
    return Errors(ulps.ravel(), left_open, shares.ravel(), comparison.fault_at), value


class Meter:
    """Takes flat inputs of an elementwise op to the judge."""

    def __init__(self, oracle: Oracle, support: Support, attrs: dict[str, Any]) -> None:
        self._oracle, self._support, self._attrs = oracle, support, attrs

    def evaluated(self, inputs: dict[str, Array]) -> Evaluation:
        return self._oracle.evaluate(self._support, Case(self._oracle.spec.op, "forward", inputs, self._attrs))

    def check(self, evaluation: Evaluation, conventions: Collection[str]) -> ForwardCheck:
        return ForwardCheck(self._oracle, self._support, evaluation.case, conventions, evaluation)

    def in_full(
        self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str]
    ) -> tuple[Errors, Array]:
        check = self.check(evaluation, conventions)
        return errors_of(check.reconsidered(check.compare(key, got)), conventions)

    def errors(
        self, evaluation: Evaluation, key: str, got: Array, conventions: Collection[str], floor: float
    ) -> Errors:
        """The judge is spared the elements that surely use no more than the share `floor` of their budget."""
        least = screen.least_budget(evaluation, key, got, conventions) * self._support.budget_multiple
        if not least:
            return self.in_full(evaluation, key, got, conventions)[0]
        ulps, left_open = screen.float32_ulps(got, evaluation.outputs[key]), screen.left_open(evaluation, key)
        if left_open.any():
            np.copyto(ulps, 0, where=left_open)
        if ulps.max() <= (threshold := least * floor * (1 - 2**-20)):
            return Errors(ulps, left_open)
        places = np.flatnonzero(ulps > threshold)
        if places.size > got.size // 2:
            return self.in_full(evaluation, key, got, conventions)[0]
        part = self.evaluated({name: values[places] for name, values in evaluation.case.inputs.items()})
        own, _ = self.in_full(part, key, got[places], conventions)
        shares, left_open, fault_at = np.zeros(got.size), np.broadcast_to(left_open, got.shape).copy(), own.fault_at
        ulps[places], left_open[places], shares[places] = own.ulps, own.open, 0 if own.shares is None else own.shares
        return Errors(ulps, left_open, shares, fault_at and (lambda place: fault_at(int(places.searchsorted(place)))))
