"""Turns designs into cases. The same spec, support and seed always give the same cases."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import numpy.random  # loaded lazily otherwise, and then once in every worker

from opcheck.cases import layouts
from opcheck.cases.calls import Calls, Drawn
from opcheck.cases.case import (
    DIRECTED_CHECKS,
    GRADIENT_CHECKS,
    Case,
    broken_rules,
    buffer_shapes,
    gradient_name,
)
from opcheck.cases.drawing import Dice
from opcheck.cases.edits import with_inputs
from opcheck.cases.filling import Filling
from opcheck.cases.result_shapes import differentiated_outputs
from opcheck.cases.sample_strata import SEEDS, with_draws
from opcheck.cases.schedule import ordinary_cases
from opcheck.cases.sequences import offsets_over
from opcheck.cases.steering import longest_designs, steered_designs
from opcheck.cases.strata import CaseDesign, Strata
from opcheck.cases.support import Support
from opcheck.cases.symmetry import with_hermitian_parts, without_free_phases
from opcheck.cases.values import Draw, draw_values
from opcheck.core.arrays import Array, dtype_name
from opcheck.core.errors import UsageError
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
        self.strata = Strata(spec, support, check, dtype, seed)
        self.limits = support.limits
        self.calls = Calls(spec, support, check, dtype, self.dice, most_elements)
        self._filling = Filling(spec, self.limits, self.strata.form, dtype, self.dice, self.rng, self.strata.gradient)
        self._has_arranged_inputs = bool(spec.shape_rules.assumes) or any(t.is_index or t.sorted for t in spec.inputs)
        self._previous: Drawn | None = None

    def cases(self, count: int | None = None) -> Iterator[Case]:
        """Without a count, one pass through every stratum. A small count takes from each stratum in turn."""
        return ordinary_cases(self, count)

    def afresh(self) -> "Generator":
        """A new generator with the same arguments, whose draws do not change this one's."""
        return Generator(self.spec, self.support, self.check, self.dtype, self.seed)

    def designs(self) -> dict[str, list[CaseDesign]]:
        by_stratum = self.strata.designs()
        by_stratum["long axes"] += longest_designs(self.limits)
        return {name: self.steered(designs) for name, designs in by_stratum.items()}

    def steered(self, designs: list[CaseDesign]) -> list[CaseDesign]:
        return steered_designs(self.spec, self.limits, designs) if self.limits.keys or self.limits.shapes else designs

    def nothing_drawn(self) -> UsageError:
        causes = [cause for cause, _ in self.calls.refusals.most_common(1)]
        if self.limits.shapes:
            cause = "".join(causes) or "they do not fit its patterns"
            cause += "; give --shape for its other inputs too" * (len(self.limits.shapes) < len(self.spec.inputs))
            return UsageError(f"--shape: no valid call of {self.spec.op} has these shapes: {cause}")
        if self.limits.bounds_shapes:
            return UsageError(f"no valid call of {self.spec.op} lies within the kernel's limits: {''.join(causes)}")
        return UsageError(
            f"{self.spec.origin}: no valid call of {self.spec.op} could be drawn: {''.join(causes)}. "
            "Give `inputs` patterns and `draw` rules that meet it"
        )

    def is_in_place(self, design: CaseDesign) -> bool:
        return self.check not in GRADIENT_CHECKS and (design.inplace or self.support.forward is None)

    def case(self, design: CaseDesign, drawn: Drawn | None = None) -> Case | None:
        """None where the op has no such case, as a matrix op has no 0-d one. The call may have been `drawn` before."""
        inplace = self.is_in_place(design)
        drawn = drawn or (self._previous if design.repeats_shapes else self.calls.draw(design.style, inplace))
        if drawn is None:
            return None
        shapes, attrs, call = self._previous = drawn
        data = [key for key in shapes if base_name(key) in self.spec.data_inputs]
        inputs = self._filling.inputs(design, shapes, call, data)
        case = Case(self.spec.op, self.check, inputs, attrs, inplace=inplace, modes=design.modes)
        case.resolved = call
        chosen = data[design.operand % len(data)] if data else ""
        if design.recipes == ("kinks",):
            self._filling.plant_kinks(case)
        if design.scalar is not None:
            case = replace(case, inputs=inputs | {chosen: np.asarray(design.scalar)}, scalars=(chosen,))
        if (design.other_dtype and len(data) < 2) or (
            inplace and not self.support.keeps_dtype_in_place(self.spec, case)
        ):
            return None
        if design.shared and len(data) > 1:
            if shapes[data[0]] != shapes[data[1]] or any(self.spec.input(key).range for key in data[:2]):
                return None
            # Only an op that overwrites one tensor can be asked to read that tensor as another input too.
            if inplace and len(self.spec.prototype.overwritten_keys(shapes)) > 1:
                return None
            case = replace(case, inputs=inputs | {data[1]: inputs[data[0]]}, shared=tuple(data[:2]))
        if design.sequences:
            operands = [data[n] for n in design.sequences if n < len(data) and shapes[data[n]]]
            cuts = {key: offsets_over(shapes[key][0], 1 + data.index(key), design.levels) for key in operands}
            case = replace(case, lod=cuts)
        if design.extra:
            case = replace(case, extra=tuple(self.spec.extra_defaults))
        if self.check in GRADIENT_CHECKS:
            case = self.with_upstream(replace(case, wrt=(chosen,)) if design.alone else case)
        if design.one_sign:
            case = replace(case, upstream={key: np.where(v.real < 0, -v, v) for key, v in case.upstream.items()})
        case = self._laid_out(case, design) if design.layout else case
        if design.buffer_layout:
            results = buffer_shapes(self.spec, case)
            wanted = {key: design.buffer_layout for key in results if base_name(key) in self.support.buffers}
            case = replace(case, layouts=case.layouts | layouts.applying(wanted, results))
        if self.spec.is_random and self.check != "shape":
            case = replace(with_draws(self.spec, case, design.draws), seed=self.dice.random.randrange(SEEDS))
        case.resolved = call
        # A layout that repeats elements can undo an arrangement, and a range may be too narrow for distinct values.
        if self._has_arranged_inputs and (broken := broken_rules(self.spec, case)):
            self.calls.refusals[next(iter(broken.values()))] += 1
            return None
        if limit := self.limits.refusal(self.spec, case):
            self.calls.refusals[f"it breaks {limit}"] += 1
            return None
        return self.calls.in_dialect.other_for(case) if design.other_call else case

    def with_upstream(self, case: Case) -> Case:
        """The case with the upstream gradients, and for second order or forward mode the directions, that it lacks."""

        def drawn(dtype: str, shape: Shape) -> Array:
            return draw_values("upstream", Draw(self.rng, dtype, math.prod(shape), 0)).reshape(shape)

        upstream = {key: drawn(*form) for key, form in differentiated_outputs(self.spec, self.support, case).items()}
        directed = case.differentiable if case.check in DIRECTED_CHECKS else []
        directions = {key: drawn(dtype_name(case.inputs[key]), case.inputs[key].shape) for key in directed}
        upstream, directions = without_free_phases(self.spec, upstream), with_hermitian_parts(self.spec, directions)
        upstream = {} if case.check == "jvp" else upstream | case.upstream
        return replace(case, upstream=upstream, directions=directions | case.directions)

    def _laid_out(self, case: Case, design: CaseDesign) -> Case:
        assert design.layout is not None
        keys = [*case.inputs, *case.upstream]
        inputs, upstream, chosen = dict(case.inputs), dict(case.upstream), {}
        for key in keys if design.operand < 0 else [keys[design.operand % len(keys)]]:
            holder = inputs if key in inputs else upstream
            is_written = case.inplace and base_name(key) in self.spec.prototype.overwritten
            name = base_name(key if holder is inputs else gradient_name(key))
            overlaps_itself = (is_written or name in self.limits.overwrites) and design.layout == "broadcast"
            # A tangent has its input's layout, so it would have to repeat too.
            overlaps_itself |= key in case.directions and case.check == "jvp" and design.layout == "broadcast"
            if (
                layouts.applies(design.layout, holder[key].shape)
                and not overlaps_itself
                and name not in self.limits.contiguous
            ):
                holder[key] = layouts.conform(holder[key], design.layout)
                chosen[key if holder is inputs else gradient_name(key)] = design.layout
        case = replace(case, inputs=inputs, upstream=upstream, layouts=chosen)
        # A layout that repeats elements changes the values, and with them the lengths that they decide.
        return with_inputs(self.spec, case, {}) if upstream and self.spec.has_unknown_lengths else case
