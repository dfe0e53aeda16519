"""Turns plans into cases. The same spec, support and seed always give the same cases."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import numpy.random  # loaded lazily otherwise, and then once in every worker

from opcheck import dtypes
from opcheck.arrays import Array, dtype_name
from opcheck.cases import layouts
from opcheck.cases.calls import Calls, Drawn
from opcheck.cases.case import (
    GRADIENT_CHECKS,
    Case,
    broken_rules,
    call_of,
    gradient_name,
)
from opcheck.cases.drawing import Dice
from opcheck.cases.filling import Filling
from opcheck.cases.schedule import ordinary_cases
from opcheck.cases.sequences import offsets_over
from opcheck.cases.steering import longest_plans, steered_plans
from opcheck.cases.strata import Plan, Strata
from opcheck.cases.support import Support
from opcheck.cases.values import Draw, draw_values
from opcheck.errors import UsageError
from opcheck.spec.model import Spec, base_name
from opcheck.spec.shape_functions import Shape

_MOST_ELEMENTS = 200_000


class Generator:
    def __init__(
        self, spec: Spec, support: Support, check: str, dtype: str, seed: int, most_elements: int = _MOST_ELEMENTS
    ) -> None:
        self.spec, self.support, self.check, self.dtype, self.seed = spec, support, check, dtype, seed
        self.notes: list[str] = []  # on what could not be drawn
        self.dice = Dice(f"{seed} {spec.op} {check} {dtype}")
        self.rng = np.random.default_rng(self.dice.random.getrandbits(64))
        self.strata = Strata(spec, support, check, dtype)
        self.limits = support.limits
        self._calls = Calls(spec, support, check, dtype, self.dice, most_elements)
        self._filling = Filling(spec, self.limits, self.strata.form, dtype, self.dice, self.rng)
        self._has_arranged_inputs = any(tensor.is_index or tensor.sorted for tensor in spec.inputs)
        self._previous: Drawn | None = None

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
        causes = [cause for cause, _ in self._calls.refusals.most_common(1)]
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
        drawn = self._previous if plan.repeats_shapes else self._calls.draw(plan.style, inplace)
        if drawn is None:
            return None
        shapes, attrs, call = self._previous = drawn
        data = [key for key in shapes if base_name(key) in self.spec.data_inputs]
        inputs = self._filling.inputs(plan, shapes, call, data)
        case = Case(self.spec.op, self.check, inputs, attrs, inplace=inplace)
        case.resolved = call
        chosen = data[plan.operand % len(data)]
        if plan.recipes == ("kinks",):
            self._filling.plant_kinks(case)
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
            self._calls.refusals[next(iter(broken.values()))] += 1
            return None
        if limit := self.limits.refusal(self.spec, case):
            self._calls.refusals[f"it breaks {limit}"] += 1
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
