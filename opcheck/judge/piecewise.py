"""A big case of an elementwise op, judged block by block. The oracle's arrays then stay small, and in the cache."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from opcheck.backends.outcome import Ending, Outcome
from opcheck.cases.case import Case, gradient_name, second_gradient_name
from opcheck.cases.pieces import Block, Cutting
from opcheck.core.arrays import Array
from opcheck.judge.conduct import incident_faults, with_repeat
from opcheck.judge.verdict import Fault, Verdict

Judge = Callable[[Case, Outcome, Callable[[Fault], bool] | None], Verdict]
Group = tuple[str, str]  # a fault's family and subject


def fits(cutting: Cutting, outcome: Outcome) -> bool:
    """Whether the results can be cut as the case is."""
    shapes = cutting.case.shapes
    return (
        outcome.ending is Ending.RETURNED
        and not (cutting.case.lod or any(outcome.lod.values()))
        and all(array.shape == cutting.shape for array in outcome.outputs.values())
        and all(v is None or v.shape == shapes.get(key, cutting.shape) for key, v in outcome.gradients.items())
        and (outcome.repeat is None or fits(cutting, outcome.repeat))
    )


class PiecewiseCheck:
    def __init__(self, cutting: Cutting, judge_piece: Judge) -> None:
        self._cutting, self._judge_piece = cutting, judge_piece
        case = cutting.case
        name = partial(second_gradient_name, case) if case.check == "grad2" else gradient_name
        self._inputs = {name(key): key for key in case.inputs}  # by the subject of a fault

    def judge(self, outcome: Outcome) -> Verdict:
        verdict, faults = Verdict(judged=False), dict[Group, Fault]()
        faulty: defaultdict[Group, list[Block]] = defaultdict(list)

        def has_failed_before(fault: Fault) -> bool:
            return _group(fault) in faults and faults[_group(fault)].grade == "fail"

        for block in self._cutting.blocks():
            piece = self._judged(outcome, block, has_failed_before)
            verdict.judged |= piece.judged
            verdict.elements += piece.elements
            verdict.attempted += piece.attempted
            verdict.unresolved += piece.unresolved
            verdict.use_budget(piece.budget_used)
            for fault in piece.faults:
                group = _group(fault)
                faulty[group].append(block)
                # A piece's own `outside` would keep its arrays alive.
                outside = fault.outside and partial(self._outside, outcome, group, faulty[group])
                moved = replace(self._moved(fault, block), outside=outside)
                faults[group] = _gravest([faults.get(group), moved]) or moved
        # As in a whole case, a wrong sum over a tie is left out if a gradient is wrong anyway.
        is_wrong = any(subject in self._inputs for _, subject in faults)
        verdict.faults = [fault for fault in faults.values() if not (is_wrong and fault.subject == "tie")]
        if outcome.repeat:
            verdict = with_repeat(verdict, self.judge(outcome.repeat))
        verdict.faults.extend(incident_faults(outcome))
        verdict.in_one_piece = partial(self._judge_piece, self._cutting.case, outcome, None)
        return verdict

    def _judged(self, outcome: Outcome, block: Block, is_explained: Callable[[Fault], bool] | None = None) -> Verdict:
        cutting, returned = self._cutting, {key: v for key, v in outcome.gradients.items() if v is not None}
        outputs, gradients = cutting.views(outcome.outputs, block), cutting.views(returned, block)
        piece = Outcome(outputs=outputs, gradients={**gradients}, conventions=outcome.conventions)
        return self._judge_piece(cutting.piece(block), piece, is_explained)

    def _outside(self, outcome: Outcome, group: Group, blocks: list[Block], excused: Array) -> Fault | None:
        masks = np.broadcast_to(excused, self._cutting.shape)
        rest = _gravest(
            self._moved(left, block)
            for block in blocks
            for fault in self._judged(outcome, block).faults
            if _group(fault) == group and fault.outside and (left := fault.outside(masks[block]))
        )
        return rest and replace(rest, outside=partial(self._outside, outcome, group, blocks))

    def _moved(self, fault: Fault, block: Block) -> Fault:
        """Names the element where it stands in the whole tensor."""
        if fault.index is None:
            return fault
        index = _shifted(fault.index, self._cutting.part(self._inputs.get(fault.subject, fault.subject), block))
        message = fault.message_at(index)
        return replace(fault, message=message, index=index, element=fault.element and _shifted(fault.element, block))


def _group(fault: Fault) -> Group:
    return fault.family, fault.subject


def _shifted(index: tuple[int, ...], block: Block) -> tuple[int, ...]:
    return tuple(position + part.start for position, part in zip(index, block, strict=True))


def _gravest(faults: Iterable[Fault | None]) -> Fault | None:
    """The first failure, or else the worst warning."""
    worst = None
    for fault in filter(None, faults):
        if fault.grade == "fail":
            return fault
        if worst is None or fault.severity > worst.severity:
            worst = fault
    return worst
