"""Attributes that are tied to the shapes, made to fit again after a shape has shrunk."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from opcheck.cases.case import Case, call_of, case_dtype
from opcheck.cases.drawing import Dice, Drawer, Style
from opcheck.cases.edits import with_inputs
from opcheck.cases.support import Form
from opcheck.spec.model import Spec, grouped
from opcheck.spec.rules import MISFITS

_DRAWS = 4


def tied_lists(spec: Spec, case: Case) -> list[str]:
    """The lists, other than of axes, that are drawn by a rule: a target shape, paddings, sections."""
    return [a.name for a in spec.attrs if a.kind == "ints" and a.draw and not a.is_axis and a.name in case.attrs]


def redrawn(spec: Spec, case: Case) -> Iterator[Case]:
    """For a call that is no longer valid, the same with its tied lists drawn anew."""
    names = tied_lists(spec, case)
    if not names or case.check == "reject" or call_of(spec, case).is_valid():
        return
    kept = {name: value for name, value in (spec.defaults | case.attrs).items() if name not in names}
    dice = Dice(spec.op)
    for _ in range(_DRAWS):
        drawer = Drawer(spec, Form.complete(spec), case_dtype(spec, case), Style(), dice)
        drawer.update(kept | grouped(case.shapes, spec.inputs))
        with suppress(*MISFITS):
            yield with_inputs(spec, replace(case, attrs=case.attrs | {name: drawer[name] for name in names}), {})


def without_entry(values: tuple[int, ...], position: int, count: int) -> tuple[int, ...]:
    """A list with as many numbers for each of `count` things, less those of one. Any other list is left alone."""
    if not count or len(values) % count:
        return values
    each = len(values) // count
    return values[: position * each] + values[(position + 1) * each :]
