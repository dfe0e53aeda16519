"""The few cases in which an axis passes 2**15 and 2**16, or is as long as a vocabulary. They cost most of all."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from opcheck.cases.calls import Drawn, elements
from opcheck.cases.case import Case
from opcheck.cases.designs import PAST, Aim, CaseDesign, beside
from opcheck.cases.drawing import Style
from opcheck.cases.model_lengths import long_sum_recipes
from opcheck.core import dtypes
from opcheck.spec.model import base_name
from opcheck.spec.rules import evaluate

if TYPE_CHECKING:
    from opcheck.cases.generate import Generator

VOCABULARIES = (32_000, 50_257, 50_304, 128_256)
_ROOM = 1_500_000  # elements
_GRADIENT_ROOM = 300_000  # the reference is called many times for a gradient
_TILE, _TILED_SUM = 64, 2304
_DRAWS = 8

Candidate = tuple[CaseDesign, Drawn]


def longest_cases(generator: "Generator") -> Iterator[Case]:
    aim = generator.strata
    if generator.check not in ("forward", "grad") or generator.limits.shapes:
        return
    if aim.share.leads or (aim.dtype in dtypes.HALVES and not aim.gradient):
        yield from _long_sum(generator, VOCABULARIES[0] if aim.gradient else aim.random.choice(VOCABULARIES), 1)
        if not aim.gradient and not aim.support.few_shapes and len(aim.operands) > 1:
            yield from _long_sum(generator, _TILED_SUM, _TILE)
    if aim.share.leads:
        yield from _each_axis(generator)


def _candidates(generator: "Generator", designs: list[CaseDesign]) -> list[Candidate]:
    """A call for each that has a result, with those first whose inputs have most axes, and then by `_waste`."""
    found = []
    for design in designs:
        for steered in generator.steered([generator.strata.typed(design, 0)])[:1]:
            drawn = generator.calls.new_call(steered.style, generator.is_in_place(steered))
            if drawn and any(0 not in shape for shape in drawn[2].output_shapes().values()):
                found.append((steered, drawn))
    return sorted(found, key=lambda one: (-_axes(one[1]), _waste(one[1])))


def _waste(drawn: Drawn) -> int:
    """Its elements. An op that only moves them should move about all, since a short slice would miss the far end."""
    shapes, _, call = drawn
    total, results = elements(shapes, call), elements({}, call)
    return abs(total - 2 * results) if call.spec.outputs[0].accuracy.model == "copy" else total


def _axes(drawn: Drawn) -> int:
    shapes, _, call = drawn
    return sum(len(shape) for key, shape in shapes.items() if not call.spec.input(key).optional)


def _long_sum(generator: "Generator", length: int, others: int) -> Iterator[Case]:
    """A call whose sums have so many terms. A total that is kept in 16 bits stops growing on the way."""
    aim, terms = generator.strata, generator.spec.outputs[0].accuracy.length
    if terms is None or aim.spec.elementwise:
        return
    styles = [beside(n, length, (others, others), _ROOM, along=True, defaults=True) for n in aim.main_ordinals()]
    found = _candidates(generator, [CaseDesign(style, long_sum_recipes(aim)) for style in styles[::-1] * 3])
    found = [one for one in found if evaluate(terms, one[1][2]) >= length]
    found.sort(key=lambda one: (-_axes(one[1]), elements({}, one[1][2])))  # the fewest results sum most
    yield from filter(None, (generator.case(*one) for one in found[:1]))


def _each_axis(generator: "Generator") -> Iterator[Case]:
    """Each length is long in turn. Of a few calls drawn so, those are kept that make a new axis long."""
    aim = generator.strata
    rank, seen = aim.drawer.free_rank, set[Hashable]()
    others = 1 if aim.gradient and aim.spec.elementwise else 2  # each element of such a gradient is worked out
    rank = 1 if others == 1 and not aim.broadcasts else rank
    free, short = aim.lengths(rank)
    free -= aim.spec.elementwise and not aim.gradient  # its long vector has taken the last axis past the mark
    turns = [(rank, ordinal) for ordinal in (*range(free), *range(-1, -1 - short, -1))]
    if rank == 2 and aim.has_free_rank and not (aim.spec.elementwise or aim.gradient or aim.support.few_shapes):
        turns.append((3, 1))  # between two other axes, as channels are
    for turn, (rank, ordinal) in enumerate(turns):
        # Odd and aligned lengths in turn, with enough past the mark that a sum would miss it.
        length = PAST + 256 * aim.random.randint(3, 9) + (turn + aim.seed) % 2 * 5
        relation = "ones" if aim.spec.elementwise else "same"
        style = Style(rank, (others, others), {ordinal: length}, relation, 1, complete=True, most=_ROOM)
        designs = [_design(aim, replace(style, along=(number + turn + free) % 2 == 1)) for number in range(_DRAWS)]
        found = _candidates(generator, designs)
        if aim.gradient and found and elements(found[0][1][0], found[0][1][2]) > _GRADIENT_ROOM:
            found = _candidates(generator, [replace(one, style=replace(one.style, span=(1, 1))) for one in designs])
        places = [_long_places(aim, drawn, turn) for _, drawn in found]
        while found and (new := [len(one - seen) for one in places]) and max(new):
            best = new.index(max(new))
            candidate, reached = found.pop(best), places.pop(best)
            if case := generator.case(*candidate):
                seen |= reached
                yield case


def _design(aim: Aim, style: Style) -> CaseDesign:
    rule = aim.spec.outputs[0].dtype
    if rule and rule.source == "bool" and not aim.spec.elementwise:
        # `any` and `all` of random values are decided long before the end.
        usual = aim.random.randint(0, 1)
        return CaseDesign(style, values=((usual,),) * len(aim.operands), planted=1 - usual, places=("last",))
    if aim.spec.is_random:  # an attribute may leave nothing of the inputs, as dropout's p = 1 does
        style = replace(style, defaults=True)
    if aim.spec.elementwise:
        return CaseDesign(style, aim.safe())
    # So many random values have near ties, at which a gradient is slow to judge.
    return CaseDesign(style, ("spaced" if aim.gradient and aim.spec.gradient.kinks else "ordinary",), far_end=True)


def _long_places(aim: Aim, drawn: Drawn, turn: int) -> set[Hashable]:
    """The axes of inputs that are past the mark, counted from the end, and whether the op works along them."""
    shapes, _, call = drawn
    shapes = shapes or call.output_shapes()  # of an op that has no inputs
    places: set[Hashable] = set()
    for key, shape in shapes.items():
        places |= {(base_name(key), axis) for axis in range(-len(shape), 0) if shape[axis] > PAST}
    if not places:
        return places
    first = next(iter(shapes.values()))
    places.add(turn)  # so that each length gets a case
    has_long_result = any(max(shape, default=0) > PAST for shape in [*call.output_shapes().values()][:1])
    if has_long_result and not aim.gradient and not aim.axis_attrs():
        places.add((turn, "result"))  # where an attribute such as `reduction` can hide the far end in a sum
    for attr in aim.axis_attrs()[:1]:
        named = call[attr.name] if isinstance(call[attr.name], tuple) else (call[attr.name],)
        for axis in (axis for axis, length in enumerate(first) if length > PAST):
            is_along = not named or axis in named or axis - len(first) in named
            if not aim.gradient and not aim.support.few_shapes:
                places.add((is_along, axis - len(first)))
    return places
