"""A case of a family moved to another point, or given the file's own values again."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.edits import resized, with_inputs
from opcheck.cases.family.integers import Integers, made_distinct
from opcheck.cases.family.trying import initial_parameters, own_inputs, taken
from opcheck.core.arrays import cast, dtype_name
from opcheck.core.errors import OutsideDomainError, UsageError
from opcheck.spec.example import Example, Point
from opcheck.spec.loaded_example import LoadedExample
from opcheck.spec.model import Spec

_TRIAL_WORK = 2**27  # a costlier call is not tried for a diagnosis


class Family:
    def __init__(self, spec: Spec, example: Example) -> None:
        self._spec, self.example = spec, example
        self._loaded = LoadedExample.of(example)
        self._integers = Integers(self._loaded)

    @property
    def is_costly(self) -> bool:
        return self.example.least_work > _TRIAL_WORK // 8

    def point(self, case: Case) -> Point:
        return self.example.point_of(case.shapes, case.attrs)

    def moved(self, case: Case, point: Point | None) -> Case | None:
        """The values that stay keep their places. None if the reference refuses the call."""
        example = self.example
        if point is None or not (call := taken(self._loaded, point, _TRIAL_WORK)):
            return None
        if call.is_random and not example.is_random:
            return None
        attrs, inputs = example.attrs_at(point), {}
        with suppress(OutsideDomainError):
            for key, like in {**call.inputs, **initial_parameters(self._loaded, attrs)}.items():
                old = case.inputs.get(key, like)
                inputs[key] = cast(like, dtype_name(old)) if key in example.held else resized(old, like.shape)
                if key in example.roles:
                    low, high = bounds = self._integers.bounds(key, point, call.inputs)
                    is_sentinel = inputs[key] == example.roles[key].sentinel
                    inside = np.where(is_sentinel, inputs[key], np.clip(inputs[key], low, high)).astype(old.dtype)
                    inputs[key] = self._integers.drawn(key, "example", inside, bounds, np.random.default_rng(0))
            if len({inputs[key].shape for key in case.shared}) < 2:
                return with_inputs(self._spec, replace(case, inputs=inputs, attrs=attrs), {})
        return None

    def with_own(self, case: Case, keys: Collection[str]) -> Case | None:
        """With these inputs as get_inputs() makes them, and these parameters as they are initialised."""
        point = self.point(case)
        with suppress(OutsideDomainError, UsageError):
            own = own_inputs(self._loaded, point, 0) | initial_parameters(self._loaded, case.attrs)
            chosen = [key for key in keys if key in own and key in case.inputs]
            for key in (key for key in chosen if key in self.example.roles):
                bounds = self._integers.bounds(key, point, case.inputs)
                own[key] = self._integers.drawn(key, "example", own[key], bounds, np.random.default_rng(0))
            return with_inputs(self._spec, case, {key: cast(own[key], dtype_name(case.inputs[key])) for key in chosen})
        return None

    def without_repeats(self, case: Case, name: str) -> Case | None:
        """None if the integer input has no repeats, or too few values to do without."""
        values = case.inputs[name]
        if values.dtype == bool or self.example.roles[name].is_sorted or len(np.unique(values)) == values.size:
            return None
        with suppress(OutsideDomainError):
            bounds = self._integers.bounds(name, self.point(case), case.inputs)
            return with_inputs(self._spec, case, {name: made_distinct(values, *bounds, np.random.default_rng(0))})
        return None

    def is_example(self, case: Case) -> bool:
        """Whether it is the file's own first call, which a candidate must take."""
        return self.example.point_of(case.full_shapes, case.attrs) == self.example.point and self.is_own_draw(case)

    def is_own_draw(self, case: Case) -> bool:
        """Whether it is that call, or the one that stands in for it."""
        example = self.example
        point = example.point_of(case.full_shapes, case.attrs)
        if case.layouts or case.shared or point not in (example.point, example.usual, *example.fixed):
            return False
        own = self.with_own(replace(case, repeated=()), case.inputs)
        return own is not None and all(own.inputs[key].tobytes() == v.tobytes() for key, v in case.inputs.items())
