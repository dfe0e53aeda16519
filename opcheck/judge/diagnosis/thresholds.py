"""Probes a condition just outside its thresholds. Shrinking stops where one value passes, which may be luck."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.edits import with_inputs
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, float_format, plain
from opcheck.judge.diagnosis import simpler_values as values
from opcheck.judge.diagnosis.conditions import Test, size_of, spread
from opcheck.judge.diagnosis.trial import Trial
from opcheck.spec.model import base_name

_CLEAR_BINADES = 4  # in a row that pass, before a threshold is believed
_SPREADS = 3  # patterns of deviations that are tried at each spread


def with_probed_thresholds(trial: Trial, case: Case, tests: list[Test]) -> list[Test]:
    return [_probed(trial, case, test) if test.name in ("above", "below") else test for test in tests]


def _probed(trial: Trial, case: Case, test: Test) -> Test:
    keys = values.free_keys(trial.spec, case)
    odd = ((k, v) for k in keys if base_name(k) in test.subjects for v in values.distinct_odd(case.inputs[k])[:1])
    is_above = test.name == "above"
    key, value = next(((k, v) for k, v in odd if (size_of(plain(np.asarray(v))) > 1) == is_above), (None, None))
    threshold, clear = test.value, 0
    while key and clear < _CLEAR_BINADES and not trial.is_spent:
        binade = threshold - 1 - clear if is_above else threshold + clear
        if (binade < 1) if is_above else (binade > -2):
            break  # the plain values start here
        others = (values.substituted(trial.spec, case, keys, value, one) for one in _within(binade, value, is_above))
        if any(trial.fault(other) for other in others if trial.admits(other)):
            threshold, clear = binade if is_above else binade + 1, 0
        else:
            clear += 1
    return replace(test, value=threshold)


def _within(binade: int, like: Any, is_above: bool) -> Iterator[Any]:
    """Values of one sign from 2**binade to twice that: both ends, and some with low bits set."""
    number, dtype = plain(np.asarray(like)).item(), dtype_name(np.asarray(like))
    if dtype in dtypes.INTEGERS:
        sizes = (2**binade + 1, 2**binade + 3, 2 ** (binade + 1) - 1, 2 ** (binade + 1))
        yield from (size if number > 0 else -size for size in sizes)
        return
    eps = float_format(dtype).eps
    for fraction in (1 + eps, 1.37, 2 - eps, 2 if is_above else 1):
        direction = number / max(abs(number.real), abs(number.imag))  # the modulus itself may overflow
        yield direction / abs(direction) * math.ldexp(fraction, binade)


def with_cancellation(trial: Trial, case: Case, tests: list[Test]) -> list[Test]:
    """For an op that mixes its elements: whether the fault needs values that are close together, and how close."""
    for key in values.free_keys(trial.spec, case):
        array, name = case.inputs[key], base_name(key)
        own = [test for test in tests if test.subjects == (name,) and test.anywhere]
        if dtype_name(array) not in dtypes.FLOATS or not own or not spread(plain(array)) < 2**-2:
            continue
        if not {test.name for test in own} <= {"fraction", "above", "below", "negative", "positive"}:
            continue
        centre = float(plain(array).flat[np.argmax(abs(plain(array)))])
        if (bits := _fewest_shared_bits(trial, case, key, centre)) is None:
            continue
        exponent = max(2 - bits, math.frexp(spread(plain(array)))[1] if spread(plain(array)) else 2 - bits)
        scaled = with_inputs(
            trial.spec, case, {key: cast(plain(array) / 2 ** math.frexp(centre)[1], dtype_name(array))}
        )
        needless = own if trial.admits(scaled) and trial.fault(scaled) else [t for t in own if t.name == "fraction"]
        tests = [Test("nearly-equal", (name,), exponent, anywhere=True), *(t for t in tests if t not in needless)]
    return tests


def _fewest_shared_bits(trial: Trial, case: Case, key: str, centre: float) -> int | None:
    """None if values that are far apart fail too, or if none fail."""
    like, rng = case.inputs[key], np.random.default_rng(0)

    def fails(deviations: Array) -> bool:
        other = with_inputs(trial.spec, case, {key: cast(centre * (1 + deviations), dtype_name(like))})
        return not trial.is_spent and trial.admits(other) and trial.fault(other) is not None

    for bits in range(float_format(dtype_name(like)).precision):
        signs = np.resize([1, -1], like.shape)
        if any(fails(signs * rng.uniform(0.5, 1, like.shape) * 2.0**-bits) for _ in range(_SPREADS)):
            return bits if bits > 2 else None
    return None
