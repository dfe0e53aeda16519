"""Cases for `shape`: small calls, each declared in several ways, then clashing shapes and constant operands."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from opcheck.cases.case import Case, call_of
from opcheck.cases.declared import fresh_symbols
from opcheck.cases.drawing import Dice, Style
from opcheck.cases.edits import resized
from opcheck.cases.generate import Generator
from opcheck.cases.invalid import sole_broken_rule
from opcheck.cases.limits import Limits
from opcheck.cases.strata import CaseDesign
from opcheck.cases.support import Support
from opcheck.core.errors import UsageError
from opcheck.spec.model import Spec
from opcheck.spec.rules import MISFITS, Call
from opcheck.spec.shape_functions import UNKNOWN, Declared

_STRATA = ("plain", "shapes", "broadcasting", "attributes")
_SIZES = ((1, 2), (2, 3), (4, 9), (10, 33))
_CLASHES = 12
_VALUE_DTYPE = "int64"


def drawable(spec: Spec) -> Spec:
    """A bare signature does not say which numbers its attributes may be, so those without `draw` are not varied."""
    if spec.definition.reference:
        return spec
    attrs = []
    for attr in spec.attrs:
        if attr.draw is None and not attr.choices and attr.kind != "bool":
            if attr.required and attr.kind not in ("float", "scalar"):
                raise UsageError(f"{spec.origin}: '{attr.name}' has no default, so list its values under `draw`")
            attr = replace(attr, choices=(1.0 if attr.required else attr.default,))
        attrs.append(attr)
    return replace(spec, prototype=replace(spec.prototype, attrs=tuple(attrs)))


def shape_cases(spec: Spec, support: Support, dtype: str, seed: int, count: int | None) -> list[Case]:
    generator = Generator(drawable(spec), support, "shape", dtype, seed)
    calls = _calls(generator)
    infers = bool(support.inferences)
    cases = [
        replace(call, declared=declared)
        for call in calls
        for declared in (_declarations(spec, call, generator.dice) if infers else [dict[str, Declared](call.shapes)])
    ]
    clashes = _clashes(spec, support.limits, calls, generator.dice) if infers and spec.has_shape_rule else []
    constants = list(_with_values(spec, support, seed)) if support.infers_values and spec.definition.reference else []
    if count is None:
        return [*cases, *clashes, *constants]
    turns = itertools.zip_longest(cases[::3], cases[1::3], cases[2::3], clashes, constants)
    return list(itertools.islice(itertools.cycle([case for turn in turns for case in turn if case]), count))


def _calls(generator: Generator) -> list[Case]:
    support, by_stratum = generator.support, generator.designs()
    styles = [
        design.style
        for name in _STRATA
        for design in by_stratum[name]
        if max(design.style.pinned.values(), default=0) < 12
    ]
    rounds = 1 if support.few_shapes else 4
    styles += [Style(span=span, relation="random") for span in _SIZES * rounds]
    styles += [Style(rank=rank, span=(0, 2), relation="random") for rank in (1, 2) * rounds * 2]
    designs = [CaseDesign(style, ("positive",)) for style in styles]
    if support.forward and support.inplace:
        designs += [replace(design, inplace=True) for design in designs[::2]]
    cases = filter(None, map(generator.case, designs))
    distinct = list({repr((case.shapes, case.attrs, case.inplace)): case for case in cases}.values())
    if not distinct:
        raise generator.nothing_drawn()
    return distinct


def _decides_a_rank(spec: Spec, case: Case, key: str, axis: int) -> bool:
    """No inference can be right without such a length, so it is never hidden."""
    shape, ranks = case.inputs[key].shape, set()
    for length in {1, shape[axis], shape[axis] + 1, max(shape[axis] - 1, 0)}:
        call = Call(spec, case.shapes | {key: (*shape[:axis], length, *shape[axis + 1 :])}, case.attrs)
        with suppress(*MISFITS):
            ranks.add(tuple(map(len, call.output_shapes().values())))
    return len(ranks) > 1


def _declarations(spec: Spec, case: Case, dice: Dice) -> list[dict[str, Declared]]:
    shapes = case.shapes
    dims = [(key, axis) for key, shape in shapes.items() for axis in range(len(shape))]
    dims = [dim for dim in dims if not _decides_a_rank(spec, case, *dim)]
    if not dims:
        return [dict(shapes)]

    def hiding(hidden: dict[tuple[str, int], int | str]) -> dict[str, Declared]:
        return {key: tuple(hidden.get((key, axis), n) for axis, n in enumerate(shape)) for key, shape in shapes.items()}

    def some() -> list[tuple[str, int]]:
        return dice.random.sample(dims, dice.between(1, max(len(dims) - 1, 1)))

    def named(chosen: list[tuple[str, int]], by_length: bool) -> dict[tuple[str, int], int | str]:
        groups = {dim: shapes[dim[0]][dim[1]] if by_length else dim for dim in dims if dim in chosen}
        names = dict(zip(dict.fromkeys(groups.values()), fresh_symbols({}), strict=False))
        return {dim: names[group] for dim, group in groups.items()}

    ways: list[dict[tuple[str, int], int | str]] = [
        {},
        dict.fromkeys(dice.deal("unknown", (dims, some(), some())), UNKNOWN),
        named(dice.deal("symbols", (dims, dims, some())), by_length=dice.deal("shared", (True, True, False))),
    ]
    return [hiding(hidden) for hidden in ways]


def _clashes(spec: Spec, limits: Limits, calls: list[Case], dice: Dice) -> list[Case]:
    """One length changed so that it no longer fits another tensor's."""
    found = []
    for call in calls:
        for key, array in call.inputs.items() if len(call.inputs) > 1 else ():
            for axis in range(array.ndim):
                longer = resized(array, (*array.shape[:axis], array.shape[axis] + 1, *array.shape[axis + 1 :]))
                case = replace(call, check="reject", inputs=call.inputs | {key: longer})
                if (
                    not limits.refusal(spec, case)
                    and sole_broken_rule(spec, case)
                    and call_of(spec, case).broken_rules()
                ):
                    found.append(replace(case, declared=dict(case.shapes)))
    return found[:2] + dice.random.sample(found[2:], min(len(found[2:]), _CLASHES - 2))


def _with_values(spec: Spec, support: Support, seed: int) -> Iterator[Case]:
    """Short integer vectors of both signs, as a program computes lengths with."""
    if _VALUE_DTYPE not in spec.dtypes or not support.forward:
        return
    generator = Generator(spec, support, "shape", _VALUE_DTYPE, seed)
    for recipe, (rank, span), relation in itertools.product(
        ("positive", "ordinary", "moderate"), ((0, (1, 1)), (1, (1, 1)), (1, (4, 8)), (1, (4, 8))), ("same", "single")
    ):
        style = Style(rank=rank, span=span, relation=relation, operand=1, defaults=relation == "same")
        if (case := generator.case(CaseDesign(style, (recipe,)))) and all(v.ndim < 2 for v in case.inputs.values()):
            # A division by zero would be the program's fault.
            inputs = {k: np.where(v == 0, 2, v) if k in spec.data_inputs else v for k, v in case.inputs.items()}
            yield replace(case, inputs=inputs, declared=dict(case.shapes), constants=True)
