"""Probes whether a fault depends on a length being short, or no whole number of blocks."""

from collections.abc import Callable, Iterator

from opcheck.cases.case import Case
from opcheck.cases.edits import outgrows
from opcheck.cases.repetition import extent
from opcheck.judge.diagnosis.conditions import Test, lengths
from opcheck.judge.diagnosis.simpler_calls import Dim, along, tied_dims
from opcheck.spec.model import Spec

BLOCK = 256


def _is_affordable(spec: Spec, case: Case, group: list[Dim], length: int) -> bool:
    shapes = {
        key: tuple(length if (key, axis) in group else n for axis, n in enumerate(shape))
        for key, shape in case.shapes.items()
    }
    return not outgrows(spec, case, shapes, case.attrs)


def block_tests(spec: Spec, case: Case, passes: Callable[[Case], bool | None]) -> Iterator[Test]:
    """A fault in the scalar tail of a vector loop goes away when the length is a whole number of blocks."""
    length = max(lengths(case), default=0)
    if not length or extent(spec, case) > 64 * length:
        return
    groups = [group for group in tied_dims(spec, case) if case.inputs[group[0][0]].shape[group[0][1]] == length]

    def passes_at(other: int) -> bool | None:
        if not _is_affordable(spec, case, groups[0], other):
            return None
        return passes(along(spec, case, groups[0], range(other)))

    def rounded_up(block: int) -> int:
        return -(-length // block) * block

    whole = rounded_up(BLOCK if length < BLOCK else 4 * BLOCK)
    if len(lengths(case)) > len(case.inputs) or not passes_at(whole):
        return
    if passes_at(whole + length) and passes_at(whole + 1):
        yield Test(
            "small",
            value=next(
                size for size in (2, 4, 8, 16, 32, 64, whole) if size == whole or (size > length and passes_at(size))
            ),
        )
        return
    for block in (2**power for power in range(1, 11)):
        if length % block and passes_at(rounded_up(block)) and passes_at(rounded_up(block) + block):
            yield Test("ragged", value=block)
            return
