"""What is declared of a kernel, applied to one op: the inputs that it takes, and how it may depart from the spec."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from opcheck.cases.case import Case, gradient_name
from opcheck.core.arrays import Array, dtype_name, plain
from opcheck.core.declaration import ARITHMETIC_CONVENTIONS, BUNDLED_CONVENTIONS
from opcheck.core.errors import unknown
from opcheck.spec.model import Spec, base_name
from opcheck.spec.rules import MISFITS, Call
from opcheck.spec.shape_functions import Shape, broadcast

ByAxis = Mapping[int | None, int]  # None is every axis
Shapes = tuple[Mapping[str, Shape], ...]  # for each call, the shapes of some inputs


@dataclass(frozen=True)
class Imposed:
    """Limits from the flags, the config or the API. They override those of `@opcheck.kernel`."""

    keys: Mapping[str, Any] = field(default_factory=dict)
    trusts_kernel: bool = True  # the kernel's own keys apply where none is given here
    shapes: Shapes = ()


@dataclass(frozen=True)
class Limits:
    keys: Mapping[str, Any] = field(default_factory=dict)  # as declared, for the report
    dtypes: tuple[str, ...] | None = None
    input_dtypes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # beside the dtype under test
    contiguous: frozenset[str] = frozenset()
    ranks: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    broadcast: bool = True
    finite: bool = False
    nonzero: frozenset[str] = frozenset()
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    min_length: ByAxis = field(default_factory=dict)
    max_length: ByAxis = field(default_factory=dict)
    multiple_of: ByAxis = field(default_factory=dict)
    shapes: Shapes = ()
    overwrites: frozenset[str] = frozenset()
    conventions: tuple[str, ...] = ()  # those of arithmetic, which hold for any op
    variants: Mapping[str, str] = field(default_factory=dict)  # by dtype, one of the spec's `conventions`
    accumulator: str | None = None

    @staticmethod
    def of(spec: Spec, keys: Mapping[str, Any], shapes: Shapes = ()) -> "Limits":
        """`keys` have been through `checked_keys`. Raises ValueError for an unknown name, or a contradiction."""
        inputs, first = list(spec.inputs_by_name), next(iter(spec.data_inputs), spec.dtype_attr or "")
        upstream = [gradient_name(name) for name in spec.outputs_by_name]

        def named(key: str, names: Iterable[str], valid: list[str]) -> frozenset[str]:
            for name in sorted(set(names) - set(valid)):
                raise ValueError(f"{key}: {unknown('name', name, valid)}")
            return frozenset(names)

        def by_input(key: str, usual: Iterable[str]) -> dict[str, Any]:
            value = keys.get(key)
            if isinstance(value, dict):
                named(key, value, inputs)
                return dict(value)
            return {} if value is None else dict.fromkeys(usual, value)

        def by_axis(key: str) -> ByAxis:
            value = keys.get(key, {})
            return {int(axis): n for axis, n in value.items()} if isinstance(value, dict) else {None: value}

        # A weight whose pattern is `[n]` has no rank to choose.
        free_rank = [t.name for t in spec.inputs if not t.dtypes and (not t.shape or t.shape.unpacked_names)]
        given_dtypes, contiguous = by_input("dtypes", [first]), keys.get("contiguous", False)
        every = inputs + upstream
        limits = Limits(
            keys={key: value for key, value in keys.items() if key != "op"},
            dtypes=tuple(given_dtypes[first]) if first in given_dtypes else None,
            input_dtypes={name: tuple(names) for name, names in given_dtypes.items() if name != first},
            contiguous=named("contiguous", every if contiguous is True else contiguous or (), every),
            ranks={name: tuple(ranks) for name, ranks in by_input("ranks", [first, *free_rank]).items()},
            broadcast=keys.get("broadcast", True),
            finite=keys.get("finite", False),
            nonzero=named("nonzero", keys.get("nonzero", ()), inputs),
            ranges={
                name: (-math.inf if low is None else low, math.inf if high is None else high)
                for name, (low, high) in by_input("range", spec.data_inputs).items()
            },
            min_length=by_axis("min_length"),
            max_length=by_axis("max_length"),
            multiple_of=by_axis("multiple_of"),
            shapes=shapes,
            overwrites=named("overwrites", keys.get("overwrites", ()), [*every, *spec.outputs_by_name]),
            conventions=tuple(name for name in keys.get("conventions", ()) if name in ARITHMETIC_CONVENTIONS),
            variants=_variants(spec, keys.get("conventions", ())),
            accumulator=keys.get("accumulator"),
        )
        limits._check_lengths()
        return limits

    def _check_lengths(self) -> None:
        """0-d tensors meet any limits on lengths, so contradictory ones would pass on those alone."""
        for axis in {None, *self.min_length, *self.max_length, *self.multiple_of}:
            least, most, step = self.bounds(axis)
            if -(-max(least, 1) // step) * step > most:
                where, multiple = f" of axis {axis}" * (axis is not None), f" and a multiple of {step}" * (step > 1)
                raise ValueError(f"no length{where} is at least {max(least, 1)}, at most {most}{multiple}")

    @cached_property
    def bounds_shapes(self) -> bool:
        lengths = self.min_length or self.max_length or self.multiple_of
        return bool(lengths or self.ranks or self.shapes or not self.broadcast)

    def bounds(self, axis: int | None = None, rank: int = 0) -> tuple[int, float, int]:
        """The least, the greatest and the step of a length at this axis, or at any."""
        places = (None,) if axis is None else (None, axis, axis - rank)
        least, most, steps = (
            [by_axis[place] for place in places if place in by_axis]
            for by_axis in (self.min_length, self.max_length, self.multiple_of)
        )
        return max(least, default=0), min(most, default=math.inf), math.lcm(*steps)

    def fitted(self, length: int, axis: int | None = None, rank: int = 0) -> int:
        """The nearest length that is allowed."""
        least, most, step = self.bounds(axis, rank)
        return int(min(-(-max(length, least) // step) * step, most if math.isinf(most) else most // step * step))

    def shape_refusal(self, spec: Spec, shapes: Mapping[str, Shape], attrs: Mapping[str, Any]) -> str | None:
        """The limit that a call's shapes or attributes break."""
        if self.shapes and not any(all(shapes.get(k) == s for k, s in one.items()) for one in self.shapes):
            return "the shapes that were asked for"
        for key, shape in shapes.items():
            if len(shape) not in self.ranks.get(base_name(key), (len(shape),)):
                return f"the ranks of {key}"
            if self.multiple_of and not shape and base_name(key) in spec.data_inputs:
                return "multiple_of"
            for axis, length in enumerate(shape):
                least, most, step = self.bounds(axis, len(shape))
                if not least <= length <= most or length % step:
                    return "min_length" if length < least else "max_length" if length > most else "multiple_of"
        if self.finite and any(isinstance(v, float | complex) and not np.isfinite(v) for v in attrs.values()):
            return "finite"
        return "broadcast" if not self.broadcast and _broadcasts(spec, shapes, attrs) else None

    def refusal(self, spec: Spec, case: Case) -> str | None:
        """The limit that a case breaks."""
        if not self.keys and not self.shapes:
            return None
        if any(base_name(key) in self.contiguous for key in case.layouts):
            return "contiguous"
        if not self.may_overlap(case):
            return "overwrites"
        for key, array in case.inputs.items():
            name = base_name(key)
            if dtype_name(array) not in self.input_dtypes.get(name, (dtype_name(array),)):
                return f"the dtypes of {key}"
            if self.finite and not np.isfinite(array).all():
                return "finite"
            if name in self.nonzero and (array == 0).any():
                return f"nonzero, for {key}"
            if name in self.ranges:
                low, high = self.ranges[name]
                parts = (array.real, array.imag) if np.iscomplexobj(array) else (plain(array),)
                if not all(((part >= np.float64(low)) & (part <= np.float64(high))).all() for part in parts):
                    return f"the range of {key}"
        return self.shape_refusal(spec, case.full_shapes, case.attrs)

    def may_overlap(self, case: Case) -> bool:
        """No caller would let a kernel write to a tensor whose elements share memory."""
        repeated = [*case.shared, *(key for key, layout in case.layouts.items() if layout == "broadcast")]
        return self.overwrites.isdisjoint(map(base_name, repeated))


def _variants(spec: Spec, declared: Collection[str]) -> dict[str, str]:
    """A convention holds for the dtypes that the spec leaves to a backend's own rule, or else for all."""
    own = {name.lower(): name for name in spec.definition.conventions}
    valid = [*ARITHMETIC_CONVENTIONS, *own, *BUNDLED_CONVENTIONS]
    for name in (name for name in declared if name not in valid):
        raise ValueError(f"conventions: {unknown('convention', name, valid)}")
    chosen = [own[name] for name in declared if name in own]
    if len(chosen) > 1:
        raise ValueError(f"conventions: {' and '.join(chosen)} each replace the reference, so declare only one")
    return dict.fromkeys(spec.dtype_rules.framework_only or spec.dtypes, chosen[0]) if chosen else {}


def without_zeros(values: Array) -> Array:
    """Each zero becomes another of the values, which keeps them within their range; 1 if there is no other."""
    is_zero = values == 0
    if not is_zero.any():
        return values
    others = values[~is_zero]
    result = values.copy()
    result[is_zero] = np.resize(others, int(is_zero.sum())) if others.size else 1
    return result


def _broadcasts(spec: Spec, shapes: Mapping[str, Shape], attrs: Mapping[str, Any]) -> bool:
    """Whether the shape rule has to stretch an operand."""
    stretched = []

    def watched(*operands: Any) -> Shape:
        stretched.append(len({operand for operand in operands if isinstance(operand, tuple)}) > 1)
        return broadcast(*operands)

    call = Call(spec, shapes, attrs)
    call.functions = {**call.functions, "broadcast": watched}
    try:
        call.output_shapes()
    except MISFITS:
        return False  # an invalid call, which only a kernel that validates gets
    return any(stretched)
