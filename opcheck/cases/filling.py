"""Fills the inputs of a call with the values that a plan asks for."""

import ast
import math
from typing import Any

import numpy as np

from opcheck.arrays import Array, cast
from opcheck.cases.arrangement import (
    INDEX_PATTERNS,
    SENTINEL_SHARES,
    arranged,
    drawn_within,
    must_be_distinct,
    with_sentinels,
)
from opcheck.cases.case import Case, aligned_inputs
from opcheck.cases.drawing import Dice
from opcheck.cases.limits import Limits
from opcheck.cases.steering import steered_values
from opcheck.cases.strata import Plan
from opcheck.cases.support import Form
from opcheck.cases.values import Draw, draw_values, special_values
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec
from opcheck.spec.rules import Call, evaluate
from opcheck.spec.shape_functions import Shape
from opcheck.spec.value_functions import VALUE_FUNCTIONS


class Filling:
    def __init__(
        self, spec: Spec, limits: Limits, form: Form | None, dtype: str, dice: Dice, rng: np.random.Generator
    ) -> None:
        self.spec, self.limits, self.dtype, self.dice, self.rng = spec, limits, dtype, dice, rng
        self._fixed_attrs = set(spec.attrs_by_name).difference(form.arguments if form else ())

    def inputs(self, plan: Plan, shapes: dict[str, Shape], call: Call, data: list[str]) -> dict[str, Array]:
        common, inputs = self.dice.random.random(), {}
        for key, shape in shapes.items():
            tensor = self.spec.input(key)
            operand = data.index(key) if key in data else -1
            own_dtypes = self.limits.input_dtypes.get(tensor.name, tensor.dtypes)
            dtype = self.dice.deal(key, own_dtypes) if own_dtypes else self.dtype
            draw = Draw(self.rng, (operand == 1 and plan.other_dtype) or dtype, math.prod(shape), common)
            recipe = plan.recipes[operand % len(plan.recipes)] if key in data else "ordinary"
            values = self._values(recipe, draw, operand)
            if plan.values and key in data:
                values = np.resize(cast(plan.values[operand], draw.dtype), draw.size)
            if plan.planted is not None and operand == plan.operand and values.size:
                self._plant(values, plan)
            if self.limits.finite or self.limits.ranges:
                values = steered_values(values, tensor.name, self.limits, draw)
            if tensor.range and values.size and (bounds := call.value_range(key)):
                pattern = self.dice.deal((key, "pattern"), INDEX_PATTERNS) if tensor.is_index else "random"
                values = drawn_within(values, bounds, draw, "spread" if must_be_distinct(call, key) else pattern)
            # A kernel that does not take the attribute which names the sentinel knows of none.
            if tensor.sentinel and not tensor.sentinel.names & self._fixed_attrs:
                values = with_sentinels(call, key, values, draw, self.dice.deal((key, "sentinels"), SENTINEL_SHARES))
            values = values.reshape(shape)
            inputs[key] = arranged(call, key, values) if tensor.sorted or tensor.distinct else values
        return inputs

    def _values(self, recipe: str, draw: Draw, operand: int) -> Array:
        if recipe == "pairs":
            specials = special_values(draw.dtype)
            if len(specials) ** len(self.spec.data_inputs) > draw.size:
                return draw.pick(specials)
            return np.asarray(specials[np.arange(draw.size) // len(specials) ** operand % len(specials)])
        if recipe == "kinks":
            # Distinct to begin with, so that the only ties are the planted ones.
            return cast((self.rng.permutation(draw.size) - draw.size // 2 + operand / 4) / 2 + 0.125, draw.dtype)
        return draw_values(recipe, draw)

    def _plant(self, values: Array, plan: Plan) -> None:
        places: dict[str, Any] = {"first": 0, "middle": values.size // 2, "last": -1, "all": slice(None)}
        for place in plan.places:
            part = values
            if values.dtype.kind == "c" and plan.planted != 0:
                part = self.dice.deal("part", (values.real, values.imag))
            part[places[place]] = plan.planted

    def plant_kinks(self, case: Case) -> None:
        """For `x == ...`, sets some of x to the right side; for `ties(x)`, copies some of x to other places."""
        inputs = aligned_inputs(self.spec, case)
        scope = Scope(VALUE_FUNCTIONS, self.spec.defaults | case.attrs | inputs)
        for kink in self.spec.kinks:
            match kink.tree:
                case ast.Compare(left=ast.Name(id=name), ops=[ast.Eq()], comparators=[side]) if name in inputs:
                    right = Expression(ast.unparse(side), kink.origin)
                    if not right.names <= scope.keys() or not inputs[name].size:
                        continue
                    target, source = inputs[name].reshape(-1), np.asarray(evaluate(right, scope))
                    own, there = np.broadcast_arrays(np.arange(target.size).reshape(inputs[name].shape), source)
                    spots = self.rng.permutation(own.size)[: own.size // (1 + len(self.spec.kinks)) + 1]
                    target[own.ravel()[spots]] = there.ravel()[spots]
                case ast.Call(func=ast.Name(id="ties"), args=[ast.Name(id=name)]) if name in inputs:
                    if inputs[name].ndim:
                        axis = self.dice.between(0, inputs[name].ndim - 1)
                        rows = np.moveaxis(inputs[name], axis, 0)
                        order = self.rng.permutation(len(rows))
                        pairs = len(rows) // 2
                        rows[order[:pairs]] = rows[order[pairs : 2 * pairs]]
