"""Candidates at simpler points of a reference file's family: the example's own arguments, and smaller sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from opcheck.cases.case import Case
from opcheck.core.arrays import plain
from opcheck.judge.diagnosis.simpler_calls import Element
from opcheck.oracle.budgets import finite_size
from opcheck.spec.model import Spec

if TYPE_CHECKING:
    from opcheck.cases.family.editing import Family
    from opcheck.judge.diagnosis.shrink import Stage


_LARGEST = 2.0**24  # beyond it only a spec could tell an overflow that is a fault from one that is not


def stages_in(family: "Family", of_values: Sequence["Stage"]) -> list["Stage"]:
    own = [partial(stage, family) for stage in (_own_arguments, _smaller, _own_values)]
    return [] if family.is_costly else [_plainer_forms, *own, *(partial(_moderate, stage) for stage in of_values)]


def _moderate(stage: "Stage", spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    def largest(one: Case) -> float:
        return max(float(finite_size(plain(one.inputs[key]) * 1.0).max(initial=0)) for key in case.inputs)

    bound = max(_LARGEST, largest(case))
    return (candidate for candidate in stage(spec, case, element) if largest(candidate) <= bound)


def _plainer_forms(spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    yield replace(case, layouts={}, shared=(), reused=False)
    yield from (replace(case, layouts={key: layout}) for key, layout in case.layouts.items())
    if len(case.shared) > 2:
        yield from (replace(case, shared=fewer) for fewer in (case.shared[:2], case.shared[:-1], case.shared[1:]))


def _own_arguments(family: "Family", spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    point, own = family.point(case), family.example.point
    changed = [knob for knob in family.example.knobs if not knob.is_size and point[knob.place] != own[knob.place]]
    yield from filter(None, (family.moved(case, knob.moved(point, own[knob.place])) for knob in changed))


def _smaller(family: "Family", spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    point = family.point(case)
    for knob in sorted((knob for knob in family.example.knobs if knob.is_size), key=lambda knob: -point[knob.place]):
        longest = point[knob.place]
        if knob.has_parts:  # equal lengths, as the example has them, are simpler than any that differ
            longest = min(point[place] for place in knob.places) + (len({point[place] for place in knob.places}) > 1)
        # A large cut first, then ever smaller ones, which finds a threshold as bisection would.
        cuts = (longest - (longest >> shift) for shift in range(1, longest.bit_length()))
        lengths = [n for n in (1, 2, 3, knob.least, 2 * knob.least, *cuts) if n < longest]
        lengths += [n // knob.least * knob.least for n in lengths if n > knob.least]
        yield from filter(None, (family.moved(case, knob.moved(point, length)) for length in dict.fromkeys(lengths)))


def _own_values(family: "Family", spec: Spec, case: Case, element: Element) -> Iterator[Case]:
    groups = [list(family.example.parameters), *([name] for name in family.example.roles)]
    yield from filter(None, (family.with_own(case, keys) for keys in groups if keys))
