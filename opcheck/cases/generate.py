"""Turns plans into cases. The same spec, support and seed always give the same cases."""

import ast
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import numpy.random  # loaded lazily otherwise, and then once in every worker

from opcheck import dtypes
from opcheck.arrays import Array, cast, dtype_name
from opcheck.cases import layouts
from opcheck.cases.arrangement import (
    INDEX_PATTERNS,
    SENTINEL_SHARES,
    arranged,
    drawn_within,
    must_be_distinct,
    with_sentinels,
)
from opcheck.cases.case import (
    GRADIENT_CHECKS,
    Case,
    aligned_inputs,
    broken_rules,
    call_of,
    fits_in_place,
    gradient_name,
)
from opcheck.cases.drawing import Dice, Drawer
from opcheck.cases.schedule import ordinary_cases
from opcheck.cases.sequences import offsets_over
from opcheck.cases.steering import longest_plans, steered_call, steered_plans, steered_values
from opcheck.cases.strata import Plan, Strata
from opcheck.cases.support import Support
from opcheck.cases.values import Draw, draw_values, special_values
from opcheck.errors import UsageError
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec, base_name
from opcheck.spec.rules import MISFITS, Call, evaluate
from opcheck.spec.shape_functions import Shape
from opcheck.spec.value_functions import VALUE_FUNCTIONS

_MOST_ELEMENTS = 200_000
_ATTEMPTS = 20
_CALLS_PER_STYLE = 2

Drawn = tuple[dict[str, Shape], dict[str, Any], Call]


class Generator:
    def __init__(
        self, spec: Spec, support: Support, check: str, dtype: str, seed: int, most_elements: int = _MOST_ELEMENTS
    ) -> None:
        self.spec, self.support, self.check, self.dtype, self.seed = spec, support, check, dtype, seed
        self.notes: list[str] = []  # on what could not be drawn
        self.dice = Dice(f"{seed} {spec.op} {check} {dtype}")
        self.rng = np.random.default_rng(self.dice.random.getrandbits(64))
        self.strata = Strata(spec, support, check, dtype)
        self.limits = limits = support.limits
        # Limits that rule out small tensors must leave room for the smallest that they allow.
        self._most_elements = math.inf if limits.shapes else max(most_elements, 8 * limits.fitted(1) ** 2)
        self._has_arranged_inputs = any(tensor.is_index or tensor.sorted for tensor in spec.inputs)
        self._fixed_attrs = set(spec.attrs_by_name).difference(self.strata.form.arguments if self.strata.form else ())
        self._has_ranges = any(tensor.range for tensor in spec.inputs)
        self._previous: Drawn | None = None
        self._drawers: dict[bool, Drawer] = {}
        self._calls_by_style: dict[tuple[str, bool], list[Drawn | None]] = {}
        self._refusals: Counter[str] = Counter()

    def cases(self, count: int | None = None) -> Iterator[Case]:
        """Without a count, one pass through every stratum. A small count takes from each stratum in turn."""
        return ordinary_cases(self, count)

    def afresh(self) -> "Generator":
        """One with the same aim, whose draws leave this one's dice alone."""
        return Generator(self.spec, self.support, self.check, self.dtype, self.seed)

    def plans(self) -> dict[str, list[Plan]]:
        by_stratum = self.strata.plans()
        by_stratum["long axes"] += longest_plans(self.limits)
        return {name: self.steered(plans) for name, plans in by_stratum.items()}

    def steered(self, plans: list[Plan]) -> list[Plan]:
        return steered_plans(self.spec, self.limits, plans) if self.limits.keys or self.limits.shapes else plans

    def nothing_drawn(self) -> UsageError:
        causes = [cause for cause, _ in self._refusals.most_common(1)]
        if self.limits.shapes:
            cause = f"{''.join(causes) or 'they do not fit its patterns'}; give --shape for its other inputs too"
            return UsageError(f"--shape: no valid call of {self.spec.op} has these shapes: {cause}")
        if self.limits.bounds_shapes:
            return UsageError(f"no valid call of {self.spec.op} lies within the kernel's limits: {''.join(causes)}")
        return UsageError(
            f"{self.spec.origin}: no valid call of {self.spec.op} could be drawn: {''.join(causes)}. "
            "Give `inputs` patterns and `draw` rules that meet it"
        )

    def case(self, plan: Plan) -> Case | None:
        """None where the op has no such case, as a matrix op has no 0-d one."""
        inplace = self.check not in GRADIENT_CHECKS and (plan.inplace or self.support.forward is None)
        draw_call = self._reused_call if self.support.few_shapes else self._draw_call
        drawn = self._previous if plan.repeats_shapes else draw_call(plan, inplace)
        if drawn is None:
            return None
        shapes, attrs, call = self._previous = drawn
        data = [key for key in shapes if base_name(key) in self.spec.data_inputs]
        inputs = self._inputs(plan, shapes, call, data)
        case = Case(self.spec.op, self.check, inputs, attrs, inplace=inplace)
        case.resolved = call
        chosen = data[plan.operand % len(data)]
        if plan.recipes == ("kinks",):
            self._plant_kinks(case)
        if plan.scalar is not None:
            case = replace(case, inputs=inputs | {chosen: np.asarray(plan.scalar)}, scalars=(chosen,))
        if (plan.other_dtype and len(data) < 2) or (inplace and not self.support.keeps_dtype_in_place(self.spec, case)):
            return None
        if plan.shared and len(data) > 1:
            if shapes[data[0]] != shapes[data[1]] or any(self.spec.input(key).range for key in data[:2]):
                return None
            case = replace(case, inputs=inputs | {data[1]: inputs[data[0]]}, shared=tuple(data[:2]))
        if plan.sequences:
            operands = [data[n] for n in plan.sequences if n < len(data) and shapes[data[n]]]
            cuts = {key: offsets_over(shapes[key][0], 1 + data.index(key), plan.levels) for key in operands}
            case = replace(case, lod=cuts)
        if plan.extra:
            case = replace(case, extra=tuple(self.spec.extra_defaults))
        if self.check in GRADIENT_CHECKS:
            case = self.with_upstream(replace(case, wrt=(chosen,)) if plan.alone else case)
        case = self._laid_out(case, plan) if plan.layout else case
        case.resolved = call
        # A layout that repeats elements can undo an arrangement, and a range may be too narrow for distinct values.
        if self._has_arranged_inputs and (broken := broken_rules(self.spec, case)):
            self._refusals[next(iter(broken.values()))] += 1
            return None
        if limit := self.limits.refusal(self.spec, case):
            self._refusals[f"it breaks {limit}"] += 1
            return None
        return case

    def with_upstream(self, case: Case) -> Case:
        """The case with the upstream gradients, and for second order the directions, that it lacks."""

        def drawn(dtype: str, shape: Shape) -> Array:
            return draw_values("upstream", Draw(self.rng, dtype, math.prod(shape), 0)).reshape(shape)

        output_dtypes = self.support.result_dtypes(self.spec, case)
        upstream = {
            key: drawn(dtype, shape)
            for key, shape in call_of(self.spec, case).output_shapes().items()
            if (dtype := output_dtypes[base_name(key)]) in dtypes.INEXACT and not self.spec.output(key).auxiliary
        }
        directed = case.differentiable if case.check == "grad2" else []
        directions = {key: drawn(dtype_name(case.inputs[key]), case.inputs[key].shape) for key in directed}
        return replace(case, upstream=upstream | case.upstream, directions=directions | case.directions)

    def _reused_call(self, plan: Plan, inplace: bool) -> Drawn | None:
        """Where each new shape is compiled, plans that differ only in their values share a few calls."""
        earlier = self._calls_by_style.setdefault((repr(plan.style), inplace), [])
        if len(earlier) < (1 if self.spec.elementwise else _CALLS_PER_STYLE):
            earlier.append(self._draw_call(plan, inplace))
            return earlier[-1]
        return self.dice.deal("reused", earlier)

    def _draw_call(self, plan: Plan, inplace: bool) -> Drawn | None:
        form = self.support.form(self.check, inplace)
        assert form is not None
        arguments = self.spec, form, self.dtype, plan.style, self.dice
        for attempt in range(_ATTEMPTS):
            try:
                if self.limits.bounds_shapes:
                    shapes, attrs = steered_call(*arguments, self.limits, modest=attempt > 2)
                elif (drawer := self._drawers.get(inplace)) is not None:
                    drawer.begin(plan.style)
                    shapes, attrs = drawer.call()
                else:
                    shapes, attrs = self._drawers.setdefault(inplace, Drawer(*arguments)).call()
            except MISFITS:
                continue
            limit = self.limits.keys and self.limits.shape_refusal(self.spec, shapes, attrs)
            call = Call(self.spec, shapes, attrs)
            if refusal := self._refusal(call, shapes, inplace) or (limit and f"it breaks {limit}"):
                self._refusals[refusal] += 1
            else:
                return shapes, attrs, call
        return None

    def _refusal(self, call: Call, shapes: dict[str, Shape], inplace: bool) -> str | None:
        if rule := call.unspecified():
            return f"`{rule}` is unspecified"
        if broken := call.broken_rules():
            return next(iter(broken.values()))
        if sum(map(math.prod, (*shapes.values(), *call.output_shapes().values()))) > self._most_elements:
            return f"its tensors hold over {self._most_elements} elements"
        for key, shape in shapes.items() if self._has_ranges else ():
            bounds = call.value_range(key)
            if bounds and np.any(np.greater(*bounds)) and 0 not in shape:
                return f"the range of {key} is empty"
        return "the output does not fit in place" if inplace and not fits_in_place(self.spec, call) else None

    def _inputs(self, plan: Plan, shapes: dict[str, Shape], call: Call, data: list[str]) -> dict[str, Array]:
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
            if np.iscomplexobj(values) and plan.planted != 0:
                part = self.dice.deal("part", (values.real, values.imag))
            part[places[place]] = plan.planted

    def _plant_kinks(self, case: Case) -> None:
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

    def _laid_out(self, case: Case, plan: Plan) -> Case:
        assert plan.layout is not None
        keys = [*case.inputs, *case.upstream]
        inputs, upstream, chosen = dict(case.inputs), dict(case.upstream), {}
        for key in keys if plan.operand < 0 else [keys[plan.operand % len(keys)]]:
            holder = inputs if key in inputs else upstream
            overlaps_itself = case.inplace and key == self.spec.inplace and plan.layout == "broadcast"
            name = base_name(key if holder is inputs else gradient_name(key))
            overlaps_itself |= name in self.limits.overwrites and plan.layout == "broadcast"
            if (
                layouts.applies(plan.layout, holder[key].shape)
                and not overlaps_itself
                and name not in self.limits.contiguous
            ):
                holder[key] = layouts.conform(holder[key], plan.layout)
                chosen[key if holder is inputs else gradient_name(key)] = plan.layout
        return replace(case, inputs=inputs, upstream=upstream, layouts=chosen)
