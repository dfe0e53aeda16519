"""Errors of float32 results in ulp, in a few passes, so that the judge need see only the elements that may matter."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from opcheck.core.arrays import CHUNK, EXPONENT_BITS, Array, float_format
from opcheck.core.declaration import FLUSH_SUBNORMALS, TF32
from opcheck.oracle.budgets import allowance, overflow_on_the_way
from opcheck.oracle.evaluation import Evaluation

_FLOAT32 = float_format("float32")


def least_budget(evaluation: Evaluation, key: str, got: Array, conventions: Collection[str]) -> float:
    """In ulp, a size that no element's budget is under. 0 if the judge must see every element."""
    spec, value, inputs = evaluation.spec, evaluation.outputs[key], evaluation.inputs.values()
    has_scalars = any(spec.attrs_by_name[name].kind == "scalar" for name in evaluation.case.attrs)
    if got.dtype != np.float32 or value.dtype != np.float64 or has_scalars or TF32 in conventions:
        return 0
    if FLUSH_SUBNORMALS in conventions:
        has_subnormals = (((size > 0) & (size < _FLOAT32.smallest_normal)).any() for size in map(abs, (value, *inputs)))
        if any(map(np.iscomplexobj, inputs)) or any(has_subnormals):
            return 0
    accuracy = spec.output(key).accuracy
    if accuracy.model == "arithmetic":
        return float(np.min(evaluation.value_of(accuracy.ulps, key))) if accuracy.ulps else 2
    return allowance(_FLOAT32) if accuracy.model in ("function", "formula") else 0


def left_open(evaluation: Evaluation, key: str) -> Any:
    """A mask of the elements that the spec does not judge, and a profile therefore does not count."""
    mask = overflow_on_the_way(evaluation, key, _FLOAT32.largest * (1 - 4 * _FLOAT32.eps))
    if (rule := evaluation.spec.output(key).unjudged) and np.any(declared := evaluation.value_of(rule, key)):
        return mask | np.asarray(declared, bool)
    return mask


def float32_ulps(got: Array, value: Array) -> Array:
    """It may overstate the error of an infinity, which only sends that element to the judge."""
    ulps = np.empty(got.size)
    for start in range(0, got.size, CHUNK):
        own, right, errors = (array[start : start + CHUNK] for array in (got, value, ulps))
        if not math.isfinite(own[0]) and _same_nan_or_infinity(own, right).all():
            errors[:] = 0
            continue
        errors[:] = own
        errors -= right
        np.abs(errors, out=errors)
        errors *= _per_ulp(right)
        if not errors.max() < np.inf:
            np.copyto(errors, np.inf, where=errors != errors)
            np.copyto(errors, 0, where=_same_nan_or_infinity(own, right))
    return ulps


def _per_ulp(value: Array) -> Any:
    """One over float32's spacing at each value. Inputs in a row mostly have their values in one binade."""
    low, high = float(value.min()), float(value.max())
    if low * high > 0 or max(-low, high) < _FLOAT32.smallest_normal:
        near, far = (math.frexp(max(abs(end), _FLOAT32.smallest_normal))[1] for end in (low, high))
        if near == far and math.isfinite(high - low):
            return math.ldexp(1 / _FLOAT32.eps, 1 - near)
    binade = (value.view(np.uint64) & EXPONENT_BITS).view(np.float64)
    return 1 / _FLOAT32.eps / np.maximum(binade, _FLOAT32.smallest_normal, out=binade)


def _same_nan_or_infinity(got: Array, value: Array) -> Any:
    rounded = value.astype(np.float32)
    return ((got == rounded) & np.isinf(got)) | ((got != got) & (rounded != rounded))
