"""Errors by the value of one operand: the data of a plot, and of the ranges that break the budget."""

import math

import numpy as np

from opcheck.core.arrays import Array
from opcheck.core.profile import Axis, Bin
from opcheck.core.spans import Span
from opcheck.tools.sweep.domain import Operand

_FEWEST, _EVEN = 64, 256


def _starts(span: Span) -> Array:
    """Eight to a binade near 1, and ever wider towards the ends of the range. A narrow span is cut evenly."""
    exponents = np.unique(np.round(24 * np.sinh(np.arange(-158, 158) / 24))) / 8
    sizes = np.concatenate([[math.ulp(0)], np.exp2(exponents[exponents > -1074])])
    starts = np.concatenate([[-math.inf, -np.finfo(np.float64).max], -sizes, [0], sizes, [math.inf, math.nan]])
    low, high = span.ends()
    if math.isfinite(high - low) and np.count_nonzero((starts >= low) & (starts <= high)) < _FEWEST:
        numbers = [span.first + span.count * step // _EVEN for step in range(_EVEN)]
        starts = span.values(np.array(numbers, span.unsigned)).astype(np.float64)
    return np.unique(starts + 0.0)


class Bins:
    def __init__(self, operand: Operand, ascends: bool) -> None:
        self.operand, self._ascends = operand, ascends
        self._starts = _starts(operand.span)
        self._bins: dict[int, Bin] = {}

    def add(self, values: Array, ulps: Array, worst: int, is_judged: Array | None) -> None:
        """`ulps` are all finite, and `worst` is the place of the largest."""
        if self._ascends and is_judged is None and np.signbit(values[0]) == np.signbit(values[-1]):
            first, last = self._columns(values[[0, -1]]).tolist()
            if first == last:
                self._count(first, values.size, float(ulps[worst]), float(values[worst]))
                return
        if is_judged is not None:
            values, ulps = values[is_judged], ulps[is_judged]
        columns, most = self._columns(values), np.zeros(self._starts.size)
        np.maximum.at(most, columns, ulps)
        leaders = np.flatnonzero(ulps == most[columns])
        present, first = np.unique(columns[leaders], return_index=True)
        counts = np.bincount(columns)[present]
        for entry in zip(*(a.tolist() for a in (present, counts, most[present], values[leaders[first]])), strict=True):
            self._count(*entry)

    def add_broken(self, values: Array, ulps: Array, shares: Array, fails: Array) -> None:
        columns = self._columns(values)
        order = np.argsort(columns, kind="stable")
        present, first = np.unique(columns[order], return_index=True)
        for column, places in zip(present.tolist(), np.split(order, first[1:]), strict=True):
            one, own = self._bins[column], values[places].astype(np.float64)
            failed, low, high = int(np.count_nonzero(fails[places])), float(own.min()), float(own.max())
            one.failed += failed
            one.warned += places.size - failed
            one.unbounded += int(np.count_nonzero(np.isinf(ulps[places])))
            one.share = max(one.share, float(shares[places].max()))
            one.low = low if one.low is None else min(one.low, low)
            one.high = high if one.high is None else max(one.high, high)

    def taken(self) -> Axis:
        """What has been added since the last time."""
        bins, self._bins = self._bins, {}
        return Axis(self.operand.name, self.operand.span.dtype, [bins[column] for column in sorted(bins)])

    def _columns(self, values: Array) -> Array:
        return np.searchsorted(self._starts, values.astype(np.float64), "right") - 1

    def _count(self, column: int, judged: int, ulps: float, at: float) -> None:
        if column not in self._bins:
            self._bins[column] = Bin(float(self._starts[column]), ulps=ulps, at=at)
        one = self._bins[column]
        one.judged += judged
        if ulps > one.ulps:
            one.ulps, one.at = ulps, at
