"""What triggers a fault: a conjunction of tests from a small closed vocabulary. docs/failures.md lists them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from opcheck.cases.case import MODES, Case, data_keys, elements, full_call_of
from opcheck.cases.declared import is_constant
from opcheck.cases.repetition import extent
from opcheck.cases.tensor_json import number_from_json, number_to_json
from opcheck.core.arrays import Array, cast, dtype_name, plain
from opcheck.core.errors import unknown
from opcheck.judge.diagnosis.true_outputs import true_output
from opcheck.spec.example import places_of
from opcheck.spec.model import Spec, base_name
from opcheck.spec.value_functions import ties

LARGEST_PLAIN = 16


def size_of(values: Array) -> Array:
    """|x|, also for the smallest integer, whose absolute value does not fit its dtype."""
    return np.asarray(abs(values if np.iscomplexobj(values) else values.astype(np.longdouble)))


def _is_fraction(values: Array) -> Any:
    return np.isfinite(values) & ((values != np.rint(values)) | (size_of(values) > LARGEST_PLAIN))


def _power(exponent: int) -> Any:
    return np.ldexp(np.longdouble(1), exponent)


def spread(values: Array) -> Any:
    """The least relative distance between the ends of any line along any axis. Infinite if there is no such line."""
    numbers = values.real.astype(np.longdouble)
    axes = [axis for axis, length in enumerate(numbers.shape) if length > 1 and numbers.size]
    shares = [np.ptp(numbers, axis) / abs(numbers).max(axis) for axis in axes]
    return min((np.fmin.reduce(share, None, initial=np.inf) for share in shares), default=np.inf)


def _has_mode(mode: str, spec: Spec, case: Case, _: Any) -> bool:
    return mode in case.modes


def _is_negative(values: Array) -> Any:
    return values.real < 0


# Each test, with how it reads. {name} is its subjects and {value} its parameter.
_VALUE_TESTS: dict[str, tuple[Callable[[Array, Any], Any], str]] = {
    "nan": (lambda x, _: np.isnan(x), "{name} is NaN"),
    "infinite": (lambda x, _: np.isinf(x), "{name} is infinite"),
    "zero": (lambda x, _: x == 0, "{name} is 0"),
    "negative-zero": (lambda x, _: (x == 0) & (np.signbit(x.real) | np.signbit(x.imag)), "{name} is -0.0"),
    "negative": (lambda x, _: x.real < 0, "{name} < 0"),
    "positive": (lambda x, _: x.real > 0, "{name} > 0"),
    "non-negative": (lambda x, _: x.real >= 0, "{name} >= 0"),
    "equals": (lambda x, value: x == value, "{name} is {value}"),
    "above": (lambda x, exponent: size_of(x) > _power(exponent), "{size} > 2**{value}"),
    "below": (lambda x, exponent: size_of(x) < _power(exponent), "{size} < 2**{value}"),
    "fraction": (lambda x, _: _is_fraction(x), "{name} is not a small whole number"),
    "imaginary": (lambda x, _: x.imag != 0, "{name} has an imaginary part"),
    "repeated": (lambda x, _: ties(x), "{name} stands more than once"),
    "nearly-equal": (
        lambda x, exponent: spread(x) < _power(exponent),
        "the values of {whole} differ by less than 2**{value} of their size (cancellation)",
    ),
}

# Of an elementwise op's two operands at the failing element.
_PAIR_TESTS: dict[str, tuple[Callable[[Array, Array, Any], Any], str]] = {
    "tie": (lambda x, y, _: x == y, "{0} == {1}"),
    "opposite-signs": (lambda x, y, _: _is_negative(x) != _is_negative(y), "{0} and {1} have opposite signs"),
    "same-signs": (lambda x, y, _: _is_negative(x) == _is_negative(y), "{0} and {1} have the same sign"),
    "quotient-above": (lambda x, y, power: size_of(x) > size_of(y) * _power(power), "|{0} / {1}| > 2**{value}"),
    "quotient-below": (lambda x, y, power: size_of(x) < size_of(y) * _power(power), "|{0} / {1}| < 2**{value}"),
    "product-above": (lambda x, y, power: size_of(x) * size_of(y) > _power(power), "|{0} * {1}| > 2**{value}"),
    "product-below": (lambda x, y, power: size_of(x) * size_of(y) < _power(power), "|{0} * {1}| < 2**{value}"),
}

# Of an elementwise op's right result, and the largest of its operands, at the failing element.
_RESULT_TESTS: dict[str, tuple[Callable[[Array, Array, Any], Any], str]] = {
    "result-above": (lambda out, _, power: size_of(out) > _power(power), "the result's size is over 2**{value}"),
    "result-below": (lambda out, _, power: size_of(out) < _power(power), "the result's size is under 2**{value}"),
    "result-negative": (lambda out, _, __: _is_negative(out), "the result is negative"),
    "cancels": (
        lambda out, largest, power: size_of(out) < largest * _power(power),
        "the result is under 2**{value} of the largest operand (cancellation)",
    ),
}

_TENSOR_TESTS: dict[str, tuple[Callable[[Case, str, Any], bool], str]] = {
    "0-d": (lambda case, key, _: case.inputs[key].ndim == 0, "{name} is 0-d"),
    "tall": (lambda case, key, _: _aspect(case.inputs[key]) > 0, "{name} has more rows than columns"),
    "wide": (lambda case, key, _: _aspect(case.inputs[key]) < 0, "{name} has more columns than rows"),
    "present": (lambda case, key, _: True, "{name} is given"),
    "lod": (lambda case, key, _: key in case.lod, "{name} has LoD"),
    "scalar": (lambda case, key, _: key in case.scalars, "{name} is a Python number"),
}

_ATTR_TESTS: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    "attr-is": (lambda given, options: any(same_value(given, one) for one in options), "{name} is {value}"),
    "attr-not": (lambda given, default: not same_value(given, default), "{name} is not {value}"),
    "attr-negative": (lambda given, _: bool(np.any(np.real(given) < 0)), "{name} < 0"),
    "attr-positive": (lambda given, _: bool(np.any(np.real(given) > 0)), "{name} > 0"),
    "attr-empty": (lambda given, _: len(given) == 0, "{name} is empty"),
    "attr-several": (lambda given, _: len(given) > 1, "{name} has several entries"),
    "attr-inexact": (
        lambda given, _: not same_value(as_float32(given), given),
        "{name} is not exact in float32",
    ),
}

# Of numbers of the call, each named as `x.shape[1]`, `stride` or `padding[0]`.
_NUMBER_TESTS: dict[str, tuple[Callable[[list[Any], Any], bool], str]] = {
    "number-is": (lambda given, value: given[0] == value, "{0} is {value}"),
    "number-not": (lambda given, value: given[0] != value, "{0} is not {value}"),
    "number-from": (lambda given, least: given[0] >= least, "{0} is {value} or more"),
    "number-under": (lambda given, bound: given[0] < bound, "{0} is under {value}"),
    "number-ragged": (lambda given, block: given[0] % block != 0, "{0} is no multiple of {value}"),
    "numbers-differ": (lambda given, _: given[0] != given[1], "{0} differs from {1}"),
}

_CALL_TESTS: dict[str, tuple[Callable[[Spec, Case, Any], bool], str]] = {
    "empty": (lambda spec, case, _: any(0 in shape for shape in _shapes(spec, case)), "a tensor is empty"),
    "broadcast": (lambda spec, case, _: len(set(case.shapes.values())) > 1, "the operands' shapes differ"),
    "rank": (
        lambda spec, case, rank: max(map(len, case.shapes.values() or _shapes(spec, case))) >= rank,
        "the rank is {value} or more",
    ),
    "size": (
        lambda spec, case, size: extent(spec, case) >= size,
        "a tensor has {value} or more elements",
    ),
    "small": (lambda spec, case, size: min(lengths(case), default=1) < size, "a length is under {value}"),
    "ragged": (
        lambda spec, case, block: any(length % block for length in lengths(case) or [1]),
        "a length is no multiple of {value}",
    ),
    "inplace": (lambda spec, case, _: case.inplace, "the call is in place"),
    "shared": (lambda spec, case, _: bool(case.shared), "one tensor is both operands"),
    "reused": (lambda spec, case, _: case.reused, "the same tensors had other values in the call before"),
    "mixed": (lambda spec, case, _: has_mixed_dtypes(spec, case), "the operands' dtypes differ"),
    "extra": (lambda spec, case, _: bool(case.extra), "extra attributes are passed"),
    "unknown": (lambda spec, case, _: not is_constant(case.declared), "a length is unknown or a symbol"),
    "alone": (lambda spec, case, _: bool(case.wrt), "one input's gradient is asked for alone"),
    "called-as": (lambda spec, case, name: case.called_as == name, "it is called as {value}"),
    **{mode: (partial(_has_mode, mode), text) for mode, text in MODES.items()},
}
# The tests whose value is the exponent of a power of two.
LOWER_BOUNDS = ("above", "quotient-above", "product-above", "result-above")
UPPER_BOUNDS = ("below", "quotient-below", "product-below", "result-below", "cancels", "nearly-equal")
SIGNS = ("negative", "positive", "non-negative", "opposite-signs", "same-signs", "result-negative")
_WIDER: dict[str, Callable[[Any, Any], Any]] = {
    **dict.fromkeys(LOWER_BOUNDS, min),
    **dict.fromkeys(UPPER_BOUNDS, max),
    "rank": min,
    "size": min,
    "small": max,
    "ragged": max,
    "number-from": min,
    "number-under": max,
    "number-ragged": max,
    "layout": lambda one, other: one if one == other else None,
    "attr-is": lambda one, other: tuple(dict.fromkeys(one + other)),
}
_AMOUNTS = {*_WIDER, "fraction", *SIGNS} - {"layout", "attr-is", "rank", *_NUMBER_TESTS}


def same_value(one: Any, other: Any) -> bool:
    """Equality under which NaN is itself and the two zeros differ."""
    if isinstance(one, float | complex) or isinstance(other, float | complex):
        return repr(complex(one)) == repr(complex(other))
    return bool(one == other)


def as_float32(number: Any) -> Any:
    rounded = cast(number, "complex64" if isinstance(number, complex) else "float32").item()
    return int(rounded) if isinstance(number, int) else rounded


def _aspect(array: Array) -> int:
    return int(array.shape[-2] - array.shape[-1]) if array.ndim > 1 else 0


def _shapes(spec: Spec, case: Case) -> list[tuple[int, ...]]:
    return [*case.full_shapes.values(), *full_call_of(spec, case).known_shapes()]


def numbers_of(spec: Spec, case: Case) -> dict[str, Any]:
    parts = [places_of(key, shape, is_axis=True) for key, shape in case.full_shapes.items()]
    parts += [places_of(name, value) for name, value in (spec.defaults | case.attrs).items()]
    return {str(place): number for part in parts for place, number in part.items()}


def lengths(case: Case) -> list[int]:
    return [length for shape in case.full_shapes.values() for length in shape]


def has_mixed_dtypes(spec: Spec, case: Case) -> bool:
    return len({dtype_name(case.inputs[key]) for key in data_keys(spec, case) if key not in case.scalars}) > 1


@dataclass(frozen=True)
class Test:
    name: str
    subjects: tuple[str, ...] = ()  # it holds if it holds for any of them
    value: Any = None
    anywhere: bool = False  # a value test of a whole tensor, not of the failing element

    def holds(self, spec: Spec, case: Case) -> Any:
        """A bool, or for an elementwise op's value test one for each element of the output."""
        keys = [key for key in case.inputs if base_name(key) in self.subjects]
        if self.name in _PAIR_TESTS:
            if len(keys) < 2:
                return False
            first, second = (plain(elements(spec, case)[key]) for key in self.subjects)
            return np.asarray(_PAIR_TESTS[self.name][0](first, second, self.value))
        if self.name in _RESULT_TESTS:
            largest = reduce(np.maximum, (size_of(plain(values)) for values in elements(spec, case).values()))
            holds = _RESULT_TESTS[self.name][0](true_output(spec, case), largest, self.value)
            return np.broadcast_to(holds, largest.shape)
        if self.name in _VALUE_TESTS:
            test = _VALUE_TESTS[self.name][0]
            if self.anywhere:
                return any(np.any(test(plain(case.inputs[key]), self.value)) for key in keys)
            by_element = elements(spec, case)
            return reduce(np.logical_or, (test(plain(by_element[key]), self.value) for key in keys), np.False_)
        if self.name == "layout":
            layouts = [layout for key, layout in case.layouts.items() if base_name(key) in self.subjects]
            return bool(layouts) if self.value is None else self.value in layouts
        if self.name in _TENSOR_TESTS:
            return any(_TENSOR_TESTS[self.name][0](case, key, self.value) for key in keys)
        if self.name in _NUMBER_TESTS:
            numbers = [numbers_of(spec, case).get(subject) for subject in self.subjects]
            return None not in numbers and _NUMBER_TESTS[self.name][0](numbers, self.value)
        if self.name in _ATTR_TESTS:
            return _ATTR_TESTS[self.name][0]((spec.defaults | case.attrs)[self.subjects[0]], self.value)
        return _CALL_TESTS[self.name][0](spec, case, self.value)

    def __str__(self) -> str:
        whole = name = " or ".join(self.subjects)
        if self.name in _PAIR_TESTS or self.name in _NUMBER_TESTS:
            return (_PAIR_TESTS.get(self.name) or _NUMBER_TESTS[self.name])[1].format(*self.subjects, value=self.value)
        if self.name == "layout":
            return f"{name} is not contiguous" if self.value is None else f"{name} has the {self.value} layout"
        size = " or ".join(f"|{subject}|" for subject in self.subjects)
        if self.anywhere:
            name, size = f"an element of {name}", f"some {size}"
        value = " or ".join(map(_text, self.value)) if self.name == "attr-is" else _text(self.value)
        tables = {**_VALUE_TESTS, **_RESULT_TESTS, **_TENSOR_TESTS, **_ATTR_TESTS, **_CALL_TESTS}
        return tables[self.name][1].format(name=name, whole=whole, size=size, value=value)

    @property
    def signature(self) -> tuple[str, ...]:
        """What stays the same when one cause is seen in another operand or at another threshold."""
        about = self.subjects if self.name in (*_ATTR_TESTS, *_PAIR_TESTS, *_NUMBER_TESTS) else ()
        return (self.name, str(self.anywhere), "" if self.name in _WIDER else str(self.value), *about)

    def joined(self, other: "Test") -> "Test":
        """A test that holds where either of two with one signature does."""
        value = _WIDER[self.name](self.value, other.value) if self.name in _WIDER else self.value
        subjects = self.subjects if self.subjects == other.subjects else sorted({*self.subjects, *other.subjects})
        return replace(self, subjects=tuple(subjects), value=value)

    def to_json(self) -> dict[str, Any]:
        value = list(map(number_to_json, self.value)) if isinstance(self.value, tuple) else number_to_json(self.value)
        return {"test": self.name, "of": list(self.subjects), "value": value, "anywhere": self.anywhere}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Test":
        """Raises ValueError for a test that is not in the vocabulary."""
        names = [*_VALUE_TESTS, *_PAIR_TESTS, *_RESULT_TESTS, *_TENSOR_TESTS, *_ATTR_TESTS, *_CALL_TESTS, "layout"]
        names += _NUMBER_TESTS
        if data["test"] not in names:
            raise ValueError(unknown("test", data["test"], names))
        return Test(data["test"], tuple(data.get("of", ())), _restored(data.get("value")), bool(data.get("anywhere")))


def _restored(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_restored, value))
    try:
        return number_from_json(value)
    except ValueError:
        return value


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(list(value) if isinstance(value, tuple) else value)


@dataclass(frozen=True)
class Condition:
    tests: tuple[Test, ...] = ()

    def holds(self, spec: Spec, case: Case) -> Array:
        """0-d where it holds for the whole case or not at all; else by element."""
        mask: Any = np.True_
        for test in self.tests:
            mask = mask & test.holds(spec, case)
            if not mask.any():
                return np.zeros((), bool)
        return np.asarray(mask)

    def widened(self, other: "Condition", near_misses: bool = False) -> "Condition | None":
        """One condition for both, if they differ only in thresholds and in which operand they are about.

        Where lost precision shows depends on rounding, so two near misses are joined even if their magnitudes differ.
        """
        ours, theirs = self._essentials(), other._essentials()
        if any(not near_misses or name not in _AMOUNTS for name, *_ in ours.keys() ^ theirs.keys()):
            return None
        ours = {signature: own for signature, own in ours.items() if signature in theirs}
        tests = [test for test in self.tests if test in other.tests and test.signature not in ours]
        for signature, own in ours.items():
            if len(own) == len(theirs[signature]):
                tests += map(Test.joined, own, theirs[signature])
            else:
                tests.append(reduce(Test.joined, own + theirs[signature]))
        return Condition(tuple(dict.fromkeys(tests)))

    def _essentials(self) -> dict[tuple[str, ...], list[Test]]:
        """By signature. Beside a test of magnitude, tests of sign and digits are left out as incidental."""
        is_extreme = any(test.name in (*LOWER_BOUNDS, *UPPER_BOUNDS) for test in self.tests)
        essentials: dict[tuple[str, ...], list[Test]] = {}
        for test in self.tests:
            if not (is_extreme and test.name in ("fraction", *SIGNS)):
                essentials.setdefault(test.signature, []).append(test)
        return essentials

    def __str__(self) -> str:
        return " and ".join(map(str, self.tests))
