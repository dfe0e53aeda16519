"""Cases from the family of a reference file's example."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from opcheck.cases.case import Case
from opcheck.cases.family.acceptance import AcceptedCalls
from opcheck.cases.family.designs import Design, Designs
from opcheck.cases.family.drawing import Drawing
from opcheck.cases.family.own_size import WHOLE_WORK
from opcheck.cases.source import Acceptance, Sampling, Source
from opcheck.spec.example import Example, Point

_WORK = 2**28  # of one result's ordinary cases: a few seconds
_LONGEST_WORK, _LONGEST_EACH = 2**26, 2**25
_COST_OF_CHECK = {"forward": 1, "grad": 4, "grad2": 16}


@dataclass(frozen=True)
class ExampleSource(Source):
    example: Example
    ends_at_plain_failure = True

    def _tools(self, sampling: Sampling) -> tuple[Designs, Drawing]:
        drawing = Drawing(self.example, sampling)
        return Designs(self.example, sampling.support, sampling.check, drawing.generator.dice.random), drawing

    def cases(self, sampling: Sampling, count: int | None) -> Iterator[Case]:
        designs, drawing = self._tools(sampling)
        if count is None:
            return drawing.cases(designs.ordinary(), _WORK / _COST_OF_CHECK[sampling.check])
        return itertools.islice(drawing.cases(itertools.chain(designs.ordinary(), designs.mixed()), math.inf), count)

    def more_cases(self, sampling: Sampling) -> Iterator[Case]:
        designs, drawing = self._tools(sampling)
        return drawing.cases(designs.mixed(), math.inf)

    def longest(self, sampling: Sampling) -> Iterator[Case]:
        example, (designs, drawing) = self.example, self._tools(replace(sampling, seed=sampling.seed - (1 << 80)))
        if example.fixed:
            return
        if example.usual != example.point and not example.too_large:
            own = Design((example.point,), "example", is_own=True)
            yield from filter(None, [drawing.case(own, WHOLE_WORK)])
        if example.least_work < _LONGEST_EACH / 8:
            yield from drawing.cases(designs.longest(), _LONGEST_WORK / _COST_OF_CHECK[sampling.check], _LONGEST_EACH)

    def cases_at(self, sampling: Sampling, point: Point) -> Iterable[Case]:
        designs, drawing = self._tools(replace(sampling, seed=sampling.seed - (1 << 96)))
        return drawing.cases(designs.at(point), _WORK / _COST_OF_CHECK[sampling.check], WHOLE_WORK)

    def acceptance(self) -> Acceptance:
        return AcceptedCalls(self.example)
