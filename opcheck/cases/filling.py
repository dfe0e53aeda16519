"""Fills the inputs of a call with the values that a design asks for."""

import ast
import math
from typing import Any

import numpy as np

from opcheck.cases.arrangement import (
    INDEX_PATTERNS,
    SENTINEL_SHARES,
    arranged,
    drawn_within,
    must_be_distinct,
    with_sentinels,
)
from opcheck.cases.case import Case, aligned_inputs, followed_dtype
from opcheck.cases.designs import PAST
from opcheck.cases.drawing import Dice
from opcheck.cases.limits import Limits, without_zeros
from opcheck.cases.steering import steered_values
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Form
from opcheck.cases.values import Draw, draw_values, special_values
from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast, dtype_name
from opcheck.core.errors import UsageError
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec, keyed
from opcheck.spec.rules import MISFITS, Call, evaluate
from opcheck.spec.shape_functions import Shape
from opcheck.spec.value_functions import VALUE_FUNCTIONS

_OUTLIER = 12  # beyond all ordinary values, yet not so far that a softmax loses the others


def _swell_far_part(values: Array) -> None:
    """Two outliers would vanish in the budget of a long sum of squares, so all that lies past the mark is larger."""
    for axis in range(values.ndim):
        far = np.moveaxis(values, axis, 0)[PAST:]
        far[...] = 2 * abs(far)


class Filling:
    def __init__(
        self,
        spec: Spec,
        limits: Limits,
        form: Form | None,
        dtype: str,
        dice: Dice,
        rng: np.random.Generator,
        gradient: bool,
    ) -> None:
        self.spec, self.limits, self.dtype, self.dice, self.rng = spec, limits, dtype, dice, rng
        self._fixed_attrs = set(spec.attrs_by_name).difference(form.arguments if form else ())
        self._gradient = gradient
        # Where an input gives the output its dtype, only a float one has a gradient.
        self._float_input = rule.source if gradient and (rule := spec.outputs[0].dtype) else None

    def inputs(self, design: CaseDesign, shapes: dict[str, Shape], call: Call, data: list[str]) -> dict[str, Array]:
        common, inputs = self.dice.random.random(), dict[str, Array]()
        chosen: dict[str, str] = {}
        for key, shape in shapes.items():
            tensor = self.spec.input(key)
            operand = data.index(key) if key in data else -1
            own_dtypes = self.limits.input_dtypes.get(tensor.name, tensor.dtypes)
            if tensor.name == self._float_input:
                own_dtypes = tuple(name for name in own_dtypes if name in dtypes.INEXACT) or own_dtypes
            if tensor.name not in chosen:  # once for all the members of a list
                chosen[tensor.name] = self.dice.deal(key, own_dtypes) if own_dtypes else self.dtype
            dtype = followed_dtype(call, key, inputs) or chosen[tensor.name]
            draw = Draw(self.rng, (operand == 1 and design.other_dtype) or dtype, math.prod(shape), common)
            recipe = design.recipes[operand % len(design.recipes)] if key in data else "ordinary"
            values = self._values((recipe == "ordinary" and tensor.values) or recipe, draw, operand)
            if design.values and key in data:
                values = np.resize(cast(design.values[operand], draw.dtype), draw.size)
            if design.planted is not None and operand == design.operand and values.size:
                self._plant(values, design)
            if design.far_end and operand == 0 and values.size > 2 and draw.dtype != "bool":
                if draw.dtype in dtypes.DIFFERENTIABLE and not self._gradient:
                    _swell_far_part(values.reshape(shape))
                values[-2:] = cast([0 if draw.dtype in dtypes.UNSIGNED else -_OUTLIER, _OUTLIER], draw.dtype)
            if design.far_end and tensor.values == "zero-points":
                values = np.zeros_like(values)  # a long sum of them would hide its last terms in a narrow result
            if self.limits.finite or self.limits.ranges:
                values = steered_values(values, tensor.name, self.limits, draw)
            if tensor.range and values.size and (bounds := call.value_range(key)):
                has_patterns = tensor.is_index and np.max(bounds[1]) != math.inf  # they spread over the whole range
                pattern = self.dice.deal((key, "pattern"), INDEX_PATTERNS) if has_patterns else "random"
                pattern = "far" if design.far_end and tensor.is_index else pattern
                values = drawn_within(values, bounds, draw, "spread" if must_be_distinct(call, key) else pattern)
            # A kernel that does not take the attribute which names the sentinel knows of none.
            if tensor.sentinel and not design.far_end and not tensor.sentinel.names & self._fixed_attrs:
                values = with_sentinels(call, key, values, draw, self.dice.deal((key, "sentinels"), SENTINEL_SHARES))
            values = (without_zeros(values) if tensor.name in self.limits.nonzero else values).reshape(shape)
            inputs[key] = arranged(call, key, values) if tensor.sorted or tensor.distinct else values
        # Tables and lengths come first, since they say which parts of the data are in use.
        for key in sorted((key for key in inputs if self.spec.input(key).drawn_by), key=data.__contains__):
            inputs[key] = self._structured(key, inputs, call, common)
        return inputs

    def _structured(self, key: str, inputs: dict[str, Array], call: Call, common: float) -> Array:
        """What the input's `drawn_by` function makes of the values so far."""
        rule, before = self.spec.input(key).drawn_by, inputs[key]
        assert rule is not None
        given = {name: call[name] for name in rule.names.intersection(self.spec.shape_rules.let)}
        given |= self.spec.arguments_of(inputs, {attr.name: call[attr.name] for attr in self.spec.attrs})
        try:
            values = np.asarray(
                keyed(
                    self.spec.input(key),
                    evaluate(rule, Scope({}, given | {"rng": self.rng, "gradient": self._gradient})),
                )[key]
            )
        except (*MISFITS, KeyError) as error:
            raise UsageError(f"{rule.origin}: `{rule}` fails: {error}") from None
        if values.shape != before.shape:
            cause = f"gives the shape {list(values.shape)}, and {key} has {list(before.shape)}"
            raise UsageError(f"{rule.origin}: `{rule}` {cause}")
        draw = Draw(self.rng, dtype_name(before), before.size, common)
        steered = steered_values(cast(values, draw.dtype).ravel(), key, self.limits, draw)
        return arranged(call, key, steered.reshape(before.shape))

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

    def _plant(self, values: Array, design: CaseDesign) -> None:
        places: dict[str, Any] = {"first": 0, "middle": values.size // 2, "last": -1, "all": slice(None)}
        for place in design.places:
            part = values
            if values.dtype.kind == "c" and design.planted != 0:
                part = self.dice.deal("part", (values.real, values.imag))
            part[places[place]] = design.planted

    def plant_kinks(self, case: Case) -> None:
        """For `x == ...`, sets some of x to the right side; for `ties(x)`, copies some of x to other places."""
        inputs = aligned_inputs(self.spec, case)
        scope = Scope(VALUE_FUNCTIONS, self.spec.defaults | case.attrs | inputs)
        for kink in self.spec.gradient.kinks:
            match kink.tree:
                case ast.Compare(left=ast.Name(id=name), ops=[ast.Eq()], comparators=[side]) if name in inputs:
                    right = Expression(ast.unparse(side), kink.origin)
                    if not right.names <= scope.keys() or not inputs[name].size:
                        continue
                    target, source = inputs[name].reshape(-1), np.asarray(evaluate(right, scope))
                    own, there = np.broadcast_arrays(np.arange(target.size).reshape(inputs[name].shape), source)
                    spots = self.rng.permutation(own.size)[: own.size // (1 + len(self.spec.gradient.kinks)) + 1]
                    target[own.ravel()[spots]] = there.ravel()[spots]
                case ast.Call(func=ast.Name(id="ties"), args=[ast.Name(id=name)]) if name in inputs:
                    if inputs[name].ndim:
                        axis = self.dice.between(0, inputs[name].ndim - 1)
                        rows = np.moveaxis(inputs[name], axis, 0)
                        order = self.rng.permutation(len(rows))
                        pairs = len(rows) // 2
                        rows[order[:pairs]] = rows[order[pairs : 2 * pairs]]
