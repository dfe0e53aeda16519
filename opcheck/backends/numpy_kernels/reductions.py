"""Reductions other than sums. Each works on rows: the reduced axes are moved last and joined."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from opcheck.backends.numpy_kernels._helpers import like, widened
from opcheck.backends.numpy_kernels._routines import exp, larger, largest, log, reduced, summed
from opcheck.core.arrays import Array

Axes = tuple[int, ...]


class _Rows:
    def __init__(self, x: Array, axis: Axes, keepdim: bool) -> None:
        joined = sorted(normalize_axis_tuple(axis, x.ndim) or range(x.ndim))
        kept = [one for one in range(x.ndim) if one not in joined]
        self._x, self._order = x, [*kept, *joined]
        self._shape = [1 if one in joined else x.shape[one] for one in (range(x.ndim) if keepdim else kept)]
        self.length = math.prod(x.shape[one] for one in joined)
        self.values: Array = widened(x).transpose(self._order).reshape(math.prod(self._shape), self.length)

    def output(self, by_row: Array, dtype: Any = None) -> Array:
        return by_row.reshape(self._shape).astype(dtype or self._x.dtype)

    def gradient(self, slopes: Any, out_grad: Array) -> Array:
        moved = np.broadcast_to(slopes * widened(out_grad).reshape(-1, 1), self.values.shape)
        return like(self._x, moved.reshape(self._x.transpose(self._order).shape).transpose(np.argsort(self._order)))


def mean(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(summed(rows.values, 1) / rows.length)


def mean_grad(x: Array, out_grad: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.gradient(1 / (rows.length or 1), out_grad)


def _at(values: Array, places: Array) -> Array:
    return np.asarray(values[np.arange(len(values)), places])


def _shares(chosen: Array, dtype: Any) -> Any:
    return chosen / chosen.sum(1, dtype, keepdims=True)


def max(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(_at(rows.values, rows.values.argmax(1)))


def min(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(_at(rows.values, rows.values.argmin(1)))


def max_grad(x: Array, out: Array, out_grad: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.gradient(_shares(rows.values == widened(out).reshape(-1, 1), rows.values.dtype), out_grad)


min_grad = max_grad


def all(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(np.count_nonzero(rows.values, 1) == rows.length, bool)


def any(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(np.count_nonzero(rows.values, 1) > 0, bool)


def prod(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    if x.dtype.kind in "biu":
        return rows.output(reduced(np.multiply, rows.values.astype(np.int64), 1, 1), np.int64)
    return rows.output(reduced(np.multiply, rows.values, 1, 1))


def prod_grad(x: Array, out_grad: Array, axis: Axes, keepdim: bool) -> Array:
    """The product of the factors before each element and of those after it, so that zeros need no care."""
    rows = _Rows(x, axis, keepdim)
    before = np.cumulative_prod(rows.values, axis=1, include_initial=True)[:, :-1]
    after = np.cumulative_prod(rows.values[:, ::-1], axis=1, include_initial=True)[:, :-1][:, ::-1]
    return rows.gradient((before * after).conj(), out_grad)


def _deviations(rows: _Rows) -> Any:
    return rows.values - summed(rows.values, 1) / rows.length


def var(x: Array, axis: Axes, unbiased: bool, keepdim: bool, correction: float = 1) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(
        summed(np.square(abs(_deviations(rows))), 1) / (rows.length and rows.length - unbiased * correction),
        x.real.dtype,
    )


def var_grad(x: Array, out_grad: Array, axis: Axes, unbiased: bool, keepdim: bool, correction: float = 1) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.gradient(2 * _deviations(rows) / (rows.length - unbiased * correction), out_grad)


def _shifted_exponentials(rows: _Rows) -> tuple[Array, Array]:
    top = largest(rows.values, 1)
    top = np.where(np.isinf(top), 0, top)
    return exp(rows.values - top), top


def logsumexp(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    weights, top = _shifted_exponentials(rows)
    return rows.output(top + log(summed(weights, 1)))


def logsumexp_grad(x: Array, out_grad: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    weights, _ = _shifted_exponentials(rows)
    return rows.gradient(weights / weights.sum(1, keepdims=True), out_grad)


def _scaled(values: Array) -> tuple[Array, Array]:
    """Each row over its largest part, so that powers stay in range; and those parts."""
    top = largest(larger(abs(values.real), abs(values.imag)), 1)
    top = np.where(np.isfinite(top) & (top > 0), top, 1)
    return np.ascontiguousarray(np.ascontiguousarray(values).view(top.dtype) / top).view(values.dtype), top


def _norms(values: Array, porder: float) -> Any:
    if math.isinf(porder):
        sizes = np.hypot(values.real, values.imag)
        return _at(sizes, sizes.argmax(1) if porder > 0 else sizes.argmin(1))
    if porder == 0:
        return summed((values != 0).astype(np.int64), 1)[:, 0]
    values, top = _scaled(values)
    powers = np.float_power(np.hypot(values.real, values.imag), porder).astype(top.dtype)
    return (np.float_power(summed(powers, 1), 1 / porder) * top)[:, 0].astype(top.dtype)


def frobenius_norm(x: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(_norms(rows.values, 2), x.real.dtype)


def frobenius_norm_grad(x: Array, out_grad: Array, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    values = _scaled(rows.values)[0]
    return rows.gradient(values / _norms(values, 2)[:, None], out_grad)


def p_norm(x: Array, porder: float, axis: Axes, keepdim: bool) -> Array:
    rows = _Rows(x, axis, keepdim)
    return rows.output(_norms(rows.values, porder), x.real.dtype)


def p_norm_grad(x: Array, out_grad: Array, porder: float, axis: Axes, keepdim: bool) -> Array:
    if porder == 0:
        return np.zeros_like(x)
    rows = _Rows(x, axis, keepdim)
    sizes, norms = np.hypot(rows.values.real, rows.values.imag), _norms(rows.values, porder)[:, None]
    slopes = _shares(sizes == norms, sizes.dtype) if math.isinf(porder) else (sizes / norms) ** (porder - 1)
    return rows.gradient(np.sign(rows.values) * slopes, out_grad)
