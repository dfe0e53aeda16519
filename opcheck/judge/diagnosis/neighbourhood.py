"""An elementwise fault's condition, held against thousands of inputs around the failing element in one call.

Each way to describe the failure is fitted to all the wrong elements. The one that holds for the fewest inputs wins.
"""

import bisect
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases.case import Case, elements
from opcheck.cases.edits import with_inputs
from opcheck.cases.steering import steered_values
from opcheck.cases.values import Draw
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, float_format, integer_range, plain
from opcheck.judge.diagnosis.conditions import LARGEST_PLAIN, LOWER_BOUNDS, SIGNS, UPPER_BOUNDS, Condition, Test
from opcheck.judge.diagnosis.trial import Trial
from opcheck.judge.verdict import Fault

_ELEMENTS = 4096
_NEAR = 12  # binades. A failure that is further outside a threshold has a cause of its own.
_EXPONENTS = range(-2300, 2300)  # of any product or quotient of two float64 values
_CLEARLY_FEWER = 0.8
_AMOUNTS = {*LOWER_BOUNDS, *UPPER_BOUNDS, *SIGNS, "fraction"}


class Neighbourhood:
    def __init__(self, trial: Trial, case: Case, fault: Fault) -> None:
        self._trial, self._spec, self._case, self._fault = trial, trial.spec, case, fault
        self._keys = [key for key in case.inputs if key not in case.scalars]
        self._rng = np.random.default_rng(0)

    def refined(self, tests: list[Test]) -> list[Test]:
        """`tests` are those on values. They stay as they are unless all are about sizes, signs and digits."""
        is_real = all(dtype_name(self._case.inputs[key]) in dtypes.FLOATS + dtypes.INTEGERS for key in self._keys)
        if self._fault.element is None or not is_real or any(t.name not in _AMOUNTS or t.anywhere for t in tests):
            return tests
        if sample := self._sample(mixed_signs=False):
            tests = self._by_size(tests, *sample)
        if sample := self._sample(mixed_signs=True):
            tests = self._by_sign(tests, *sample)
        return tests

    def _by_size(self, tests: list[Test], case: Case, fault: Fault) -> list[Test]:
        signs, own = ([t for t in tests if (t.name in SIGNS) == is_sign] for is_sign in (True, False))
        fitted = [self._fitted(test, case, fault) for test in own]
        is_true = None not in fitted
        best = [test for test in fitted if test] if is_true else own
        fewest = self._count(best, case) * _CLEARLY_FEWER if is_true else math.inf
        for test in filter(None, (self._fitted(one, case, fault) for one in self._other_sizes())):
            if (count := self._count([test], case)) < fewest:
                best, fewest = [test], count * _CLEARLY_FEWER
        return [*best, *signs]

    def _other_sizes(self) -> Iterator[Test]:
        """Each as tight as the failing element allows."""
        pair = tuple(self._keys) if len(self._keys) == 2 else ()
        of_pair = [Test(name, pair) for name in ("above", "quotient-above", "product-above") if pair]
        for test in [*of_pair[:1], Test("result-above"), Test("cancels"), Test("result-below"), *of_pair[1:]]:
            loosening = _loosening(test)
            place = bisect.bisect(loosening, False, key=lambda value: self._at_fault(replace(test, value=value)))
            if 0 < place < len(loosening):
                yield replace(test, value=loosening[place])

    def _at_fault(self, test: Test) -> bool:
        shape = next(iter(elements(self._spec, self._case).values())).shape
        return bool(np.broadcast_to(test.holds(self._spec, self._case), shape)[self._fault.element])

    def _fitted(self, test: Test, case: Case, fault: Fault) -> Test | None:
        """Loosened until it holds for every wrong element. None if that takes it far, or makes plain inputs meet it."""
        if test.name == "fraction":
            return test if self._covers(test.holds(self._spec, case), fault) else None
        for step in range(_NEAR + 1):
            loosened = replace(test, value=test.value + (-step if test.name in LOWER_BOUNDS else step))
            if self._covers(loosened.holds(self._spec, case), fault):
                return None if np.any(loosened.holds(self._spec, self._plain_case())) else loosened
        return None

    def _by_sign(self, tests: list[Test], case: Case, fault: Fault) -> list[Test]:
        signs, others = ([t for t in tests if (t.name in SIGNS) == is_sign] for is_sign in (True, False))
        elsewhere = ~Condition(tuple(others)).holds(self._spec, case)
        options = [Test(name, (key,)) for key in self._keys for name in ("negative", "positive")]
        options += [Test(name, tuple(self._keys)) for name in ("opposite-signs", "same-signs") if len(self._keys) == 2]
        best, fewest = signs, self._count([*others, *signs], case) * _CLEARLY_FEWER
        for test in filter(self._at_fault, [*options, Test("result-negative")]):
            is_true = self._covers(test.holds(self._spec, case) | elsewhere, fault)
            if is_true and (count := self._count([*others, test], case)) < fewest:
                best, fewest = [test], count * _CLEARLY_FEWER
        return [*others, *map(self._with_zero, best)]

    def _with_zero(self, test: Test) -> Test:
        if test.name != "positive" or (key := test.subjects[0]) not in self._keys:
            return test
        zero = with_inputs(self._spec, self._case, {key: np.zeros_like(self._case.inputs[key])})
        return replace(test, name="non-negative") if self._trial.admits(zero) and self._trial.fault(zero) else test

    def _covers(self, mask: Any, fault: Fault) -> bool:
        assert fault.outside is not None
        rest = fault.outside(np.asarray(mask))
        return rest is None or rest.grade != fault.grade

    def _count(self, tests: Sequence[Test], case: Case) -> int:
        return int(np.broadcast_to(Condition(tuple(tests)).holds(self._spec, case), _ELEMENTS).sum())

    def _plain_case(self) -> Case:
        numbers = {key: np.roll([2, 3, 5], place) for place, key in enumerate(self._keys)}
        inputs = {key: cast(values, dtype_name(self._case.inputs[key])) for key, values in numbers.items()}
        return replace(self._case, inputs=self._case.inputs | inputs, layouts={})

    def _sample(self, mixed_signs: bool) -> tuple[Case, Fault] | None:
        """None if the kernel does not take such a call, or answers it rightly."""
        shifts = self._rng.integers(-_NEAR, _NEAR + 1, _ELEMENTS)
        together = self._rng.random(_ELEMENTS) < 0.2  # all operands keep their ratio there, nearly
        inputs = {key: self._values(key, mixed_signs, shifts, together) for key in self._keys}
        case = with_inputs(self._spec, self._case, inputs)
        fault = self._trial.fault(case, as_evidence=False) if self._trial.admits(case) else None
        return (case, fault) if fault and fault.outside else None

    def _values(self, key: str, mixed_signs: bool, shifts: Array, together: Array) -> Array:
        """The failing value, values near it, plain ones and any, in equal shares. None is zero or infinite."""
        rng, own = self._rng, elements(self._spec, self._case)[key][self._fault.element]
        dtype = dtype_name(np.asarray(own))
        number: Any = np.longdouble(plain(np.asarray(own)))
        is_integer = dtype in dtypes.INTEGERS
        low, high = (1, integer_range(dtype)[1] - 1) if is_integer else _normal_range(dtype)
        near = abs(number) * np.exp2(rng.uniform(-_NEAR, _NEAR, _ELEMENTS).astype(np.longdouble))
        anywhere = np.exp2(rng.uniform(math.log2(low), math.log2(high), _ELEMENTS).astype(np.longdouble))
        choices: Any = [np.full(_ELEMENTS, abs(number)), near, rng.integers(1, LARGEST_PLAIN + 1, _ELEMENTS), anywhere]
        sizes: Array = np.choose(rng.integers(len(choices), size=_ELEMENTS), choices)
        jitter = 1 + np.exp2(-rng.uniform(1, 2 * _NEAR, _ELEMENTS))
        sizes = np.where(together, np.ldexp(abs(number), shifts) * jitter, sizes)
        sizes = np.clip(sizes, min(low, abs(number)) or low, max(high * (1 - 2.0**-50), abs(number)))
        signs = rng.choice([-1, 1], _ELEMENTS) if mixed_signs and dtype not in dtypes.UNSIGNED else np.sign(number) or 1
        if is_integer:  # a float's low bits are zero, and lost low bits are the usual fault
            sizes = np.where(sizes > 2**40, sizes - rng.integers(2**11, size=_ELEMENTS), sizes)
        values = (sizes * signs).astype(dtype) if is_integer else cast((sizes * signs).astype(np.float64), dtype)
        values[:LARGEST_PLAIN] = own
        return steered_values(values, key, self._trial.support.limits, Draw(rng, dtype, _ELEMENTS, 0))


def _normal_range(dtype: str) -> tuple[float, float]:
    form = float_format(dtype)
    return form.smallest_normal, form.largest / 2


def _loosening(test: Test) -> range:
    return _EXPONENTS[::-1] if test.name in LOWER_BOUNDS else _EXPONENTS
