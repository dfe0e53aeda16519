"""Finds a fault's condition. What shrinking could not remove is needed; probes show how far it generalises."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from opcheck.cases import layouts
from opcheck.cases.case import MODES, Case, buffer_shapes, case_dtype, data_keys, elements, gradient_name
from opcheck.cases.declared import is_constant
from opcheck.cases.drawing import candidates
from opcheck.cases.edits import outgrows, resized, with_inputs
from opcheck.cases.exhaustive import every_value, is_enumerable
from opcheck.cases.generate import Generator
from opcheck.cases.repetition import extent
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name, integer_range, plain
from opcheck.judge.diagnosis import simpler_values as values
from opcheck.judge.diagnosis.blocks import BLOCK, block_tests
from opcheck.judge.diagnosis.conditions import (
    LARGEST_PLAIN,
    Condition,
    Test,
    as_float32,
    has_mixed_dtypes,
    same_value,
)
from opcheck.judge.diagnosis.neighbourhood import Neighbourhood
from opcheck.judge.diagnosis.simpler_calls import is_axis
from opcheck.judge.diagnosis.thresholds import with_cancellation, with_probed_thresholds
from opcheck.judge.diagnosis.trial import Trial
from opcheck.judge.verdict import Fault
from opcheck.spec.model import base_name
from opcheck.spec.records import Attr

_FEW_ELEMENTS = 9
_SAMPLE_OF_CALLS = 60


class Probes:
    def __init__(self, trial: Trial, case: Case, fault: Fault) -> None:
        self.spec, self.case, self.fault = trial.spec, case, fault
        self._trial = trial

    def _passes(self, case: Case) -> bool | None:
        return self._trial.passes(case)

    def condition(self) -> Condition:
        by_value = self._value_tests()
        if sum(test.name in ("zero", "equals") for test in by_value) < 2:  # else the values say it already
            by_value += self._tie_tests()
        by_value = self._generalised(by_value)
        by_call = [*self._attr_tests(), *self._form_tests(), *self._layout_tests()]
        # How much cancels is a matter of rounding, so the lengths at which it showed are chance.
        cancels = any(test.name == "nearly-equal" for test in by_value)
        by_shape = () if cancels else self._shape_tests(explained=bool(by_call), by_value=bool(by_value))
        tests = [*by_value, *by_call, *by_shape]
        # A test that the shrunk case itself does not meet would leave its fault unexplained for ever.
        met = dict.fromkeys(test for test in tests if np.any(test.holds(self.spec, self.case)))
        return Condition(tuple(itertools.filterfalse(self._is_required_anyway, met)))

    def hints(self) -> list[str]:
        return []

    def _generalised(self, tests: list[Test]) -> list[Test]:
        """With thresholds at the fault's real boundary, and in the terms that fit it best."""
        if self.fault.kind == "timeout" or self.case.declared:
            return tests
        tests = with_probed_thresholds(self._trial, self.case, tests)
        if not self.fault.wrong_numbers:
            return tests
        if self.spec.elementwise:
            return Neighbourhood(self._trial, self.case, self.fault).refined(tests)
        return with_cancellation(self._trial, self.case, tests)

    def _is_required_anyway(self, test: Test) -> bool:
        """A test that every valid call meets, such as the rank of an op that has only one, says nothing."""
        if test.name not in ("rank", "size", "attr-several") or self.case.declared or self._trial.support.limits.shapes:
            return False
        spec, case = self.spec, self.case
        if spec.definition.is_in_the_case:  # nothing says which smaller calls are valid
            return True
        others = Generator(spec, self._trial.support, case.check, case_dtype(spec, case), 0).cases(_SAMPLE_OF_CALLS)
        return all(test.holds(spec, other) for other in others if not Test("empty").holds(spec, other))

    def _fails(self, case: Case) -> bool:
        return self._passes(case) is False

    def _with(self, **changed: Array) -> Case:
        return with_inputs(self.spec, self.case, changed)

    def _value_tests(self) -> list[Test]:
        spec, case = self.spec, self.case
        keys = values.free_keys(spec, case)
        tests = []
        for key in keys:
            if not (odd := values.distinct_odd(case.inputs[key])):
                continue
            value, anywhere = odd[0], not spec.elementwise
            if spec.elementwise and self.fault.element is not None:
                there = elements(spec, case)[key][self.fault.element]
                value, anywhere = (there, False) if values.oddity(np.asarray(there)) else (value, True)
            classes = self._sole_value(key, value) or self._classes(key, value)
            for name, parameter in classes:
                tests.append(Test(name, (base_name(key),), parameter, anywhere))
        data = tuple(dict.fromkeys(map(base_name, data_keys(spec, case))))
        subjects = {test.subjects for test in tests}
        if any(test.name in ("above", "below", "nan", "infinite") for test in tests):
            tests = [test for test in tests if test.name != "fraction"]
        if joint := self._joint_magnitude(keys, tests):
            return [joint]
        if any(test.name == "fraction" for test in tests):
            # Lost precision shows in whichever operand has the digits.
            return [replace(test, subjects=data) if test.name == "fraction" else test for test in tests]
        if len(subjects) == 1 and len(keys) == len(data) == 2 and not case.scalars:
            first, second = (case.inputs[key] for key in keys)
            swapped = self._with(**{keys[0]: second, keys[1]: first})
            if first.shape == second.shape and first.dtype == second.dtype and self._fails(swapped):
                return [replace(test, subjects=data) for test in tests]
        return tests

    def _joint_magnitude(self, keys: list[str], tests: list[Test]) -> Test | None:
        """Where both operands can be scaled without ending the fault, it is their quotient or product that counts."""
        spec, case, names = self.spec, self.case, {test.name for test in tests}
        if not (spec.elementwise and len(keys) == 2 and self.fault.element is not None):
            return None
        if not names & {"above", "below"} or not names <= {"above", "below", "negative", "positive"}:
            return None
        if any(dtype_name(case.inputs[key]) not in dtypes.INEXACT for key in keys):
            return None
        sizes = [np.abs(complex(elements(spec, case)[key][self.fault.element])) for key in keys]
        for name, sign in (("quotient", -1), ("product", 1)):
            verdicts = []
            for factor in (2.0**-6, 2.0**6):
                scaled = {
                    key: cast(plain(case.inputs[key]) * by, dtype_name(case.inputs[key]))
                    for key, by in zip(keys, (factor, factor**-sign), strict=True)
                }
                if all(np.isfinite(array).all() and array.all() for array in scaled.values()):
                    verdicts.append(self._fails(self._with(**scaled)))
            if verdicts and all(verdicts) and all(0 < size < math.inf for size in sizes):
                exponent = math.log2(sizes[0]) + sign * math.log2(sizes[1])
                if exponent > 0:
                    return Test(f"{name}-above", tuple(keys), math.ceil(exponent) - 1)
                return Test(f"{name}-below", tuple(keys), math.floor(exponent) + 1)
        return None

    def _sole_value(self, key: str, value: Any) -> list[tuple[str, Any]]:
        """Where a dtype's values can all be tried, one call shows that no other of them fails."""
        spec, case, number = self.spec, self.case, plain(np.asarray(value)).item()
        if not is_enumerable(spec, case.check, dtype_name(case.inputs[key])) or case.size > 1:
            return []
        if not number or not math.isfinite(number):
            return []
        others = every_value(spec, case, key, self._trial.support.limits)
        others = np.where(plain(others) == number, others[others.size // 2], others)
        return [("equals", number)] if self._passes(self._with(**{key: others})) else []

    def _classes(self, key: str, value: Any) -> Iterator[tuple[str, Any]]:
        array = np.asarray(value)
        number, dtype, oddity = plain(array).item(), dtype_name(array), values.oddity(array)

        def passes_with(other: Any) -> bool:
            return values.fits(other, dtype) and bool(
                self._passes(values.substituted(self.spec, self.case, [key], value, other))
            )

        simple = {values.NAN: "nan", values.ZERO: "zero", values.IMAGINARY: "imaginary"}
        if int(oddity) in simple:
            yield simple[int(oddity)], None
        elif oddity == values.NEGATIVE:
            is_alone = number == -1 and passes_with(-2)
            yield (("negative-zero", None) if number == 0 else ("equals", -1) if is_alone else ("negative", None))
        elif (
            dtype in dtypes.INTEGERS
            and number in integer_range(dtype)
            and passes_with(number - int(math.copysign(1, number)))
        ):
            yield "equals", number
        elif oddity == values.FRACTION:
            yield "fraction", None
        else:
            size = max(abs(number.real), abs(number.imag))
            if oddity == values.INFINITE:
                yield "infinite", None
            elif size > 1:
                yield (
                    "above",
                    (size - 1).bit_length() - 1 if isinstance(size, int) else math.ceil(math.log2(size)) - 1,
                )
            else:
                yield "below", math.frexp(abs(number))[1]
            if dtype not in dtypes.COMPLEX + dtypes.UNSIGNED and self._needs_its_sign(key):
                yield "negative" if number < 0 else "positive", None

    def _needs_its_sign(self, key: str) -> bool:
        mirrored = values.negated(self.case.inputs[key])
        alike = [k for k in values.free_keys(self.spec, self.case) if self.case.inputs[k].dtype == mirrored.dtype]
        variants = (
            {key: mirrored},
            {other: values.negated(self.case.inputs[other]) for other in alike},
            {other: resized(mirrored, self.case.inputs[other].shape) for other in alike},
        )
        return all(self._passes(self._with(**variant)) for variant in variants)

    def _tie_tests(self) -> Iterator[Test]:
        spec, case = self.spec, self.case
        keys = values.free_keys(spec, case)
        if spec.elementwise:
            there = elements(spec, case)
            if len(keys) > 1 and np.any(there[keys[0]] == there[keys[1]]) and there[keys[0]].dtype != bool:
                apart = (self._with(**{key: _moved(case.inputs[key], way)}) for key in keys[:2] for way in (1, -1))
                if all(map(self._passes, apart)):
                    yield Test("tie", (keys[0], keys[1]))
            return
        for key, array in case.inputs.items():
            if spec.input(key).is_parameter or spec.input(key).is_held:
                continue
            is_plain = spec.input(key).range or not values.oddity(array).any()
            if is_plain and array.dtype != bool and len(np.unique(plain(array))) < array.size <= LARGEST_PLAIN:
                start = -1 if spec.input(key).range else 0
                distinct = cast(np.arange(array.size).reshape(array.shape) + start + 1, dtype_name(array))
                if all(self._passes(self._with(**{key: order})) for order in (distinct, np.flip(distinct))):
                    yield Test("repeated", (base_name(key),), anywhere=True)

    def _attr_tests(self) -> Iterator[Test]:
        form = self._trial.support.form(self.case.check, self.case.inplace)
        for attr in self.spec.attrs:
            if form and attr.name in form.arguments - {self.spec.dtype_attr} and (found := self._attr_test(attr)):
                yield Test(found[0], (attr.name,), found[1])

    def _attr_test(self, attr: Attr) -> tuple[str, Any] | None:
        value, dtype = (self.spec.defaults | self.case.attrs)[attr.name], case_dtype(self.spec, self.case)

        def passes_with(other: Any) -> bool | None:
            attrs = self.case.attrs | {attr.name: other}
            if outgrows(self.spec, self.case, self.case.shapes, attrs):
                return None
            return self._passes(with_inputs(self.spec, replace(self.case, attrs=attrs), {}))

        if attr.kind in ("bool", "str"):
            options = candidates(attr, dtype)
            failing = tuple(option for option in options if option == value or not passes_with(option))
            return ("attr-is", failing) if 0 < len(failing) < len(options) else None
        if not attr.required and same_value(value, attr.default):
            # A kernel may take a shortcut for an empty list, or for a number that is 0 or 1.
            if value == ():
                return ("attr-empty", None) if all(passes_with((axis,)) for axis in (0, -1)) else None
            is_neutral = attr.kind in ("float", "scalar") and value in (0, 1)
            return ("attr-is", (value,)) if is_neutral and all(map(passes_with, (1 - value, 2, 3))) else None
        if attr.kind in ("ints", "floats"):
            if len(value) > 1 and self.case.check != "reject" and not self._may_be_shorter(attr.name):
                return None if attr.required else ("attr-not", attr.default)
            if len(value) != 1:
                return "attr-several" if value else "attr-empty", None
            if value[0] < 0:
                return "attr-negative", None
        elif attr.kind == "int":
            if value < 0:
                return "attr-negative", None
            if value > 0 and not is_axis(self.spec, attr) and passes_with(-value):
                return "attr-positive", None
        elif not same_value(rounded := as_float32(value), value) and (
            not values.fits(rounded, dtype) or passes_with(rounded)
        ):
            return "attr-inexact", None
        elif not same_value(value, 1) and not same_value(value, 2):
            if isinstance(value, complex) or not (math.isfinite(value) and value):
                return "attr-is", (value,)
            if value == -1:
                return "attr-negative", None
        return None if attr.required else ("attr-not", attr.default)

    def _may_be_shorter(self, name: str) -> bool:
        """That a list has several members says nothing where the shapes fix their number."""
        attrs = self.case.attrs
        alike = [k for k, value in attrs.items() if isinstance(value, tuple) and len(value) == len(attrs[name])]
        options = ({k: attrs[k][:1] for k in chosen} for chosen in ([name], alike))
        return any(self._trial.admits(replace(self.case, attrs=attrs | fewer)) for fewer in options)

    def _form_tests(self) -> Iterator[Test]:
        spec, case = self.spec, self.case
        flags = {
            "inplace": case.inplace and self._trial.support.forward is not None,
            "shared": bool(case.shared),
            "reused": case.reused,
            "mixed": has_mixed_dtypes(spec, case) and not self._trial.support.limits.input_dtypes,
            "alone": bool(case.wrt),
            "extra": bool(case.extra),
            "unknown": not is_constant(case.declared),
        }
        yield from (Test(name) for name, holds in flags.items() if holds)
        yield from (Test(mode) if mode in MODES else Test("called-as", value=case.called_as) for mode in case.modes)
        yield from (Test("lod", (base_name(key),)) for key in case.lod)
        yield from (Test("scalar", (key,)) for key in case.scalars)
        optional = [key for key in case.inputs if spec.input(key).optional]
        yield from (Test("present", (base_name(key),)) for key in optional if not spec.input(key).is_parameter)

    def _layout_tests(self) -> Iterator[Test]:
        case = self.case
        shapes = case.shapes | {gradient_name(key): array.shape for key, array in case.upstream.items()}
        shapes |= buffer_shapes(self.spec, case)
        for key, layout in case.layouts.items():
            others = [
                o
                for o in self._trial.support.layouts_of(case, key)
                if o not in (layout, "broadcast") and layouts.applies(o, shapes[key])
            ]
            general = any(self._fails(replace(case, layouts=case.layouts | {key: other})) for other in others)
            yield Test("layout", (base_name(key),), None if general else layout)

    def _shape_tests(self, explained: bool, by_value: bool) -> Iterator[Test]:
        spec, case, limits = self.spec, self.case, self._trial.support.limits
        if limits.shapes:
            return  # no other shape may be tried
        if Test("empty").holds(spec, case):
            yield Test("empty")
            return
        if not case.inputs:
            yield from [Test("size", value=size)] if (size := extent(spec, case)) > _FEW_ELEMENTS else []
            return
        if case.declared and extent(spec, case) <= _FEW_ELEMENTS and all(case.shapes.values()):
            return  # to a shape rule, a length of 2 is no rarer than one of 1
        if zero_d := tuple(k for k, v in case.inputs.items() if v.ndim == 0 and k not in case.scalars):
            yield Test("0-d", zero_d)
            return
        tensors = {key: array for key, array in case.inputs.items() if key not in case.scalars}
        if spec.elementwise and len({array.shape for array in tensors.values()}) > 1 and not explained:
            yield Test("broadcast")
            explained = True
        rank, size = max(array.ndim for array in tensors.values()), extent(spec, case)
        aspect = list(self._aspect_tests()) if size <= BLOCK else []
        yield from aspect
        least_rank = max((min(ranks) for ranks in limits.ranks.values()), default=0)
        is_high = rank > least_rank and (rank > 2 or (rank == 2 and spec.elementwise and not explained))
        if is_high and not self._is_required_anyway(Test("rank", value=rank)):
            yield Test("rank", value=rank)
        elif (
            all(n <= limits.fitted(1, axis, len(s)) for s in case.shapes.values() for axis, n in enumerate(s))
            and size > 1
        ):
            return  # as small as the limits allow
        elif size > _FEW_ELEMENTS or (size > 1 and not (explained or aspect) and (spec.elementwise or not by_value)):
            yield Test("size", value=size)
        if not explained or size > _FEW_ELEMENTS:
            yield from block_tests(spec, case, self._passes)

    def _aspect_tests(self) -> Iterator[Test]:
        key, array = next(iter(self.case.inputs.items()))
        if array.ndim != 2 or array.shape[0] == array.shape[1] or len(self.case.inputs) > 1:
            return
        side = max(array.shape)
        others = [(side, side), (side, side + 1) if array.shape[0] == side else (side + 1, side)]
        if all(self._passes(self._with(**{key: resized(array, shape)})) for shape in others):
            yield Test("tall" if array.shape[0] == side else "wide", (key,))


def _moved(array: Array, way: int) -> Array:
    """Each value a little higher or lower, where its dtype has room, and otherwise the other way."""
    wide, dtype = plain(array), dtype_name(array)
    if dtype in dtypes.INEXACT:
        return cast(np.where(values.oddity(array) < values.FRACTION, wide + way, wide * (1 + way / 8)), dtype)
    low, high = integer_range(dtype)
    goes_up = wide < high - 1 if way > 0 else wide < low + 2
    return cast(np.where(goes_up, wide + 2, wide - 2), dtype)
