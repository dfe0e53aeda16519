"""Candidates with plainer values. What cannot be made plain is what the fault needs."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.case import Case, data_keys, elements
from opcheck.cases.edits import with_inputs
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, float_format, integer_range, plain
from opcheck.judge.diagnosis.conditions import LARGEST_PLAIN
from opcheck.judge.diagnosis.simpler_calls import Element
from opcheck.spec.model import Spec

PLAIN, ZERO, NEGATIVE, IMAGINARY, FRACTION, EXTREME, INFINITE, NAN = range(8)
MODERATE = (2.0**-4, 2.0**4)
_MOST_DISTINCT = 4


def oddity(values: Array) -> Array:
    """How far each value is from a small positive whole number, by the classes above."""
    numbers = plain(values).astype(np.complex128)
    size = abs(numbers)
    whole = (numbers == np.rint(numbers)) & (size <= LARGEST_PLAIN)
    classes = [
        (np.isnan(numbers), NAN),
        (np.isinf(numbers), INFINITE),
        (whole & (numbers.imag != 0), IMAGINARY),
        (whole & np.signbit(numbers.real), NEGATIVE),
        (size == 0, PLAIN if values.dtype == bool else ZERO),
        (whole, PLAIN),
        ((size >= MODERATE[0]) & (size <= MODERATE[1]), FRACTION),
    ]
    return np.select([mask for mask, _ in classes], [label for _, label in classes], EXTREME)


def counting(like: Array, start: int = 0, step: int = 1) -> Array:
    """Plain values, distinct as far as they go."""
    numbers = (start + step * np.arange(like.size)) % (4 if dtype_name(like) in dtypes.LOW else LARGEST_PLAIN) + 1
    return cast(numbers % 2 if like.dtype == bool else numbers, dtype_name(like)).reshape(like.shape)


def free_keys(spec: Spec, case: Case) -> list[str]:
    """The inputs that hold data. Indices and labels are left alone, since they only make sense as they are."""
    is_data = {
        k: spec.elementwise or not spec.input(k).range or dtype_name(v) in dtypes.INEXACT
        for k, v in case.inputs.items()
    }
    inputs = [key for key in case.inputs if is_data[key] and key not in case.shared[1:]]
    inputs = [key for key in inputs if not (spec.input(key).is_parameter or spec.input(key).is_held)]
    return sorted(inputs, key=lambda key: key not in data_keys(spec, case))


def _plain_versions(like: Array, operand: int) -> list[Array]:
    starts = [(operand, 1), (2 - operand, 1), (like.size + operand, -1), (2 + 4 * operand, 7), (0, 0)]
    return [counting(like, start, step) for start, step in starts]


def plain_tensors(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    keys = free_keys(spec, case)
    odd = [key for key in keys if oddity(case.inputs[key]).any()]
    versions = {key: _plain_versions(case.inputs[key], keys.index(key)) for key in keys}
    if not odd:  # or there is no free input at all
        yield with_inputs(spec, case, {key: versions[key][0] for key in keys})
        return
    for chosen in [keys, *([key] for key in odd if len(keys) > 1)]:
        for turn in range(len(versions[keys[0]])):
            yield with_inputs(spec, case, {key: versions[key][turn] for key in chosen})
    if spec.elementwise and len(odd) > 1:
        # Where the odd operand only has to win a comparison, with the other sign it wins against a plain one.
        for key in odd:
            mirrored = {other: negated(case.inputs[other]) for other in odd if other != key}
            yield with_inputs(spec, case, mirrored | {key: versions[key][0]})


def negated(values: Array) -> Array:
    return values if dtype_name(values) in ("bool", *dtypes.UNSIGNED, dtypes.E8M0) else np.asarray(-values)


def fewer_odd_elements(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    keys = free_keys(spec, case)
    if element is not None and case.check != "reject":
        there = elements(spec, case)
        varied = [key for key in keys if len(distinct_odd(case.inputs[key])) > 1]
        yield with_inputs(spec, case, {key: np.full_like(case.inputs[key], there[key][element]) for key in varied})
    for key in keys:
        values = case.inputs[key]
        odd = np.flatnonzero(oddity(values))
        for parts in (2, 4, 8) if odd.size > 1 else ():
            for chunk in np.array_split(odd, min(parts, odd.size)):
                changed = values.copy()
                changed.flat[chunk] = counting(values, keys.index(key)).flat[chunk]
                yield with_inputs(spec, case, {key: changed})


def distinct_odd(values: Array) -> list[Any]:
    """The values that are not plain, oddest first."""
    flat = values.ravel()
    classes = oddity(flat)
    order = np.argsort(-classes, kind="stable")[: np.count_nonzero(classes)]
    return list({flat[index].tobytes(): flat[index] for index in order[:256]}.values())


def substituted(spec: Spec, case: Case, keys: list[str], old: Any, new: Any) -> Case:
    """Every `old` in these inputs replaced by `new`."""
    changed = {}
    for key in keys:
        values = case.inputs[key]
        if values.dtype == np.asarray(old).dtype and fits(new, dtype_name(values)):
            bits = f"V{values.itemsize}"
            same = np.ascontiguousarray(values).reshape(-1).view(bits) == np.reshape(old, 1).view(bits)
            changed[key] = np.where(same.reshape(values.shape), cast(new, dtype_name(values)), values)
    return with_inputs(spec, case, changed)


def fits(number: Any, dtype: str) -> bool:
    if dtype in dtypes.LOW_FLOATS:
        return not isinstance(number, complex) and bool(np.isfinite(cast(number, dtype)) == math.isfinite(number))
    if dtype in dtypes.INEXACT:
        return dtype in dtypes.COMPLEX or not isinstance(number, complex)
    low, high = integer_range(dtype)
    return not isinstance(number, float | complex) and bool(low <= int(number) <= high)


def plainer_elements(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    keys = free_keys(spec, case)
    for key in keys:
        odd = distinct_odd(case.inputs[key])
        for value in odd if len(odd) <= _MOST_DISTINCT else ():
            for other in _ladder(value, dtype_name(case.inputs[key])):
                # In all operands at once first, which keeps a tie.
                yield substituted(spec, case, keys, value, other)
                yield substituted(spec, case, [key], value, other)


def _ladder(value: Any, dtype: str) -> list[Any]:
    """Plainer values than this one, plainest first."""
    number = plain(np.asarray(value)).item()
    rungs: list[Any] = [1, 2, 3, 0, -2, -3, -1]
    if dtype in dtypes.INEXACT:
        largest = float_format(dtype).largest
        rungs += [1 + 2j, 0.5, 1.5, 0.7, -0.5, -0.7, largest, -largest, math.inf]
    own = oddity(np.asarray(value))
    ladder = [rung for rung in rungs if fits(rung, dtype) and oddity(cast(rung, dtype)) < own]
    if own == FRACTION:
        ladder += [type(number)(np.round(number, digits)) for digits in (1, 2)]
    if isinstance(number, complex) and own > IMAGINARY:
        ladder += [complex(number.real, 0), complex(0, number.imag)]
    return ladder


def milder_magnitudes(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    """Moves an extreme value towards 1 by ever fewer binades, so that it ends at the fault's threshold."""
    keys = free_keys(spec, case)
    for key in keys:
        odd = distinct_odd(case.inputs[key])
        for value in odd if len(odd) <= _MOST_DISTINCT else ():
            if oddity(np.asarray(value)) == EXTREME:
                for other in _milder(plain(np.asarray(value)).item()):
                    yield substituted(spec, case, keys, value, other)
                    yield substituted(spec, case, [key], value, other)


def _milder(number: Any) -> Iterator[Any]:
    if isinstance(number, int):
        sign, top = (-1 if number < 0 else 1), abs(number).bit_length() - 1
        for exponent in (*(top - (top >> shift) for shift in range(1, top.bit_length())), top):
            if 2**exponent + 1 < abs(number):
                yield sign * (2**exponent + 1)
        return
    exponent = math.frexp(max(abs(number.real), abs(number.imag)))[1]
    for shift in range(1, abs(exponent).bit_length()):
        yield number * 2.0 ** -int(exponent / 2**shift)
    if isinstance(number, float):
        yield float(f"{number * 0.99:.2g}") if f"{number:.2g}" != f"{number:.3g}" else number


def plain_upstream(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    for upstream in _plain_weights(case.upstream):
        yield with_inputs(spec, replace(case, upstream=upstream), {})
    for directions in _plain_weights(case.directions):
        yield replace(case, directions=directions)


def _plain_weights(weights: dict[str, Array]) -> Iterator[dict[str, Array]]:
    if any((oddity(array) > IMAGINARY).any() for array in weights.values()):
        for start, step, unit in ((0, 0, 1), (1, 1, 1), (0, 1, 1j), (0, 1, 1 + 2j)):
            if unit == 1 or all(map(np.iscomplexobj, weights.values())):
                yield {key: cast(counting(v, start, step) * unit, dtype_name(v)) for key, v in weights.items()}
