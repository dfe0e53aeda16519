"""Finds the memory that a result wrongly depends on: a buffer's old content, or a guard zone beside a tensor."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from opcheck.backends.call import KernelCall, Poisoning, Zone
from opcheck.backends.outcome import Ending, Incident, Outcome
from opcheck.backends.placement import HIGH, LOW, NAN, ZERO
from opcheck.cases.case import place
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, plain

Run = Callable[[Poisoning], Outcome]

_CONFIRMATIONS = 4  # so that a kernel that is wrong now and then is not taken for one that reads out of bounds
_DEPENDS_ON = {
    "in": "what the buffer {} held before the call",
    "past": "a read past the end of {}",
    "before": "a read before the start of {}",
}


def unwritten(runs: Sequence[tuple[KernelCall, Outcome]], run: Run) -> Iterator[Incident]:
    """Elements that still hold the poison after every run. In one run the poison could be the right value."""
    for name in runs[0][0].buffers:
        if not all(name in outcome.results for _, outcome in runs):
            continue
        masks = [call.buffers[name].untouched(outcome.results[name]) for call, outcome in runs]
        if not (mask := np.all(np.broadcast_arrays(*masks), axis=0)).any():
            continue
        # Adding to NaN or a huge number leaves it unchanged, so a run from zero tells `+=` from no write.
        from_zero = run(Poisoning(HIGH, {("in", name): ZERO})).results.get(name, np.zeros(()))
        if (added := mask & (from_zero != 0)).any():
            yield _dependence(_first(name, added), ("in", name))
        else:
            others = int(mask.sum()) - 1
            more = f", nor {others} other element{'s' * (others != 1)}" if others else ""
            yield Incident("memory", name, f"{_first(name, mask)} was never written{more}")


def _dependence(element: str, zone: Zone) -> Incident:
    return Incident("memory", f"read {' '.join(zone)}", f"{element} depends on {_DEPENDS_ON[zone[0]].format(zone[1])}")


def differ_grossly(first: Outcome, repeats: Sequence[Outcome]) -> bool:
    return any(_difference(first, repeat, roughly=True) for repeat in repeats)


def outside_read(example: KernelCall, run: Run) -> Incident | None:
    """Changes the poison of one zone at a time, and looks which one the result follows."""
    base = run(Poisoning(HIGH))
    again = run(Poisoning(HIGH))
    if base.ending is not Ending.RETURNED or differ_grossly(base, [again]):
        return None
    zones: list[Zone] = [("in", name) for name in example.buffers]
    zones += [(where, name) for where in ("past", "before") for name in example.placed]
    is_noisy = _difference(base, again, False) is not None
    for zone in zones:
        for other in (NAN, LOW):
            for _ in range(_CONFIRMATIONS):
                found = _difference(base, run(Poisoning(HIGH, {zone: other})), is_noisy)
                if not found or _difference(base, run(Poisoning(HIGH)), is_noisy):
                    break
            else:
                return _dependence(str(found), zone)
    return None


def _difference(one: Outcome, other: Outcome, roughly: bool) -> str | None:
    """The first element that differs. `roughly` ignores differences that the order of a sum can explain."""
    for name, array in one.results.items():
        second = other.results.get(name)
        if second is None or second.shape != array.shape:
            continue
        differs = (array != second) & ((array == array) | (second == second))
        if roughly and differs.any() and dtype_name(array) in dtypes.INEXACT:
            a, b = (plain(each).astype(np.complex128) for each in (array, second))
            typical = np.median(abs(a[np.isfinite(a)])) if np.isfinite(a).any() else 0
            differs &= ~np.isfinite(a - b) | (abs(a - b) > (np.maximum(abs(a), abs(b)) + typical) / 8)
        if differs.any():
            return _first(name, differs)
    return None


def _first(name: str, mask: Array) -> str:
    return place(name, tuple(map(int, np.unravel_index(np.argmax(mask), np.shape(mask)))))
