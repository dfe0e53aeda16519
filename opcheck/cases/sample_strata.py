"""The cases in which a random op draws enough for its distribution to be tested, and how often a case is called."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from opcheck.cases.case import Case, call_of
from opcheck.cases.designs import Aim, CaseDesign, vector
from opcheck.cases.drawing import Style, candidates
from opcheck.spec.model import Spec

MOST_CALLS = 2048
SEEDS = 2**31 - MOST_CALLS  # so that each call's seed fits in an int32
TYPED_DRAWS = 2**18  # for a case file that does not say how often to call
_MOST_READ = 2**22  # elements of inputs, over all the calls of a case
_USUAL_DRAWS, USUAL_CALLS = 2**10, 4


def samples(aim: Aim) -> Iterator[CaseDesign]:
    """The largest comes first, so that a run with few cases has it."""
    if aim.gradient:
        return
    # An op of one length, as a permutation is, has no matrices.
    matrix = _matrix if aim.lengths(2).free > 1 else _flat
    yield CaseDesign(matrix(256, 256, defaults=True), draws=2**21)
    # A default may hide a mistake, as p = 0.5 hides 1 - p. A flag may turn the op off, so it keeps its own.
    numbers = [attr for attr in aim.varied_attrs() if attr.kind != "bool" and attr.type_name != "DataType"]
    others = {one.name: v for one in numbers for v in reversed(candidates(one, aim.dtype)) if v != one.default}
    others |= {attr.name: attr.default for attr in aim.varied_attrs() if attr.kind == "bool" and not attr.required}
    yield CaseDesign(matrix(4099, 7, attrs=others), draws=2**20)
    for attr in aim.varied_attrs():
        for value in candidates(attr, aim.dtype) if attr.type_name != "DataType" else ():
            yield CaseDesign(matrix(509, 24, attrs={attr.name: value}), draws=2**17)
    # Each element of a vector's tail, over many calls.
    yield from (CaseDesign(vector(length, defaults=length > 3), draws=2**16) for length in (3, 37))
    if aim.support.inplace and aim.support.forward:
        yield CaseDesign(matrix(509, 24), inplace=True, draws=2**17)
    if aim.support.few_shapes:
        return
    yield CaseDesign(Style(rank=3, span=(3, 5)), draws=2**15)
    yield CaseDesign(Style(rank=4, span=(7, 9)), draws=2**16)
    yield CaseDesign(matrix(1021, 8), ("constant",), draws=2**16)
    yield CaseDesign(vector(2**16 + 1029), draws=2**18)
    for layout in aim.support.layouts if aim.spec.inputs else ():
        style = Style(rank=3, span=(9, 12)) if layout == "permuted" else matrix(129, 17)
        yield CaseDesign(style, layout=layout, operand=-1, draws=2**14)


def _matrix(rows: int, columns: int, **options: Any) -> Style:
    return Style(rank=2, pinned={0: rows, 1: columns}, **options)


def _flat(rows: int, columns: int, **options: Any) -> Style:
    return vector(rows * columns // 16, **options)


def draws_of_a_call(spec: Spec, case: Case) -> int:
    return math.prod(call_of(spec, case).output_shapes()[spec.outputs[0].name])


def with_draws(spec: Spec, case: Case, draws: int | None) -> Case:
    """With the number of calls that draws about so many elements, or a few calls for None."""
    if case.check != "forward":
        return case
    wanted = -(-(draws or _USUAL_DRAWS) // max(draws_of_a_call(spec, case), 1))
    most = min(MOST_CALLS if draws else USUAL_CALLS, _MOST_READ // max(case.size, 1))
    return replace(case, calls=max(min(wanted, most), 2))
