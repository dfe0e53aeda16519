"""Adds the errors of chunks up to a profile."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from opcheck.core.arrays import Array, dtype_name, plain
from opcheck.core.profile import ULP_STEPS, Profile
from opcheck.judge.compare import fail_ratio
from opcheck.judge.verdict import Fault
from opcheck.tools.sweep.bins import Bins
from opcheck.tools.sweep.domain import Domain
from opcheck.tools.sweep.inputs import Piece
from opcheck.tools.sweep.measuring import Errors


@dataclass(frozen=True)
class Element:
    """One value of an output, by its place in the piece that gave it."""

    piece: Piece
    place: int
    key: str
    got: Array  # of one element
    ulps: float
    share: float | None  # None if the screen passed it
    conventions: Collection[str]
    fault: Fault | None = None  # if it is past its budget

    @property
    def alone(self) -> Piece:
        return self.piece.cut(self.place, self.place + 1)


def empty_profile(domain: Domain) -> Profile:
    return Profile(domain.count, domain.exhaustive, list(domain.narrowing.words), domain.of_calls)


def _plainest(piece: Piece, is_tied: Array) -> int:
    """The first of the tied places whose inputs are finite, so that mpmath can check it; else the first of all."""
    places = np.flatnonzero(is_tied)
    is_finite = np.all([np.isfinite(plain(values[places])) for values in piece.inputs.values()], axis=0)
    return int(places[np.argmax(is_finite)])


class Tally:
    """Counts one worker's blocks, which come in ascending order.

    A block names its worst element only if that is worse than the earlier blocks', since no other can be the sweep's.
    """

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        ascends = domain.exhaustive and len(domain.varied) == 1
        self._bins = [Bins(operand, ascends) for operand in domain.varied if operand.span.is_float]
        self._profile = empty_profile(domain)
        self._worst: Element | None = None
        self._tightest: Element | None = None
        self._most_ulps, self._most_share = -1.0, 0.0
        self.budget_used = 0.0  # the largest share that has passed

    def count_returned(self, count: int) -> None:
        self._profile.returned += count

    def count(self, piece: Piece, key: str, got: Array, errors: Errors, conventions: Collection[str]) -> None:
        def element(place: int) -> Element:
            share = None if errors.shares is None else float(errors.shares[place])
            own = got[place : place + 1].copy()
            fault = errors.fault_at(place) if errors.fault_at and (share or 0) > 1 else None
            return Element(piece, place, key, own, float(errors.ulps[place]), share, conventions, fault)

        is_judged = ~np.broadcast_to(errors.open, got.shape) if np.any(errors.open) else None
        judged = got.size if is_judged is None else int(np.count_nonzero(is_judged))
        if not judged:
            return
        ulps, worst = errors.ulps, int(errors.ulps.argmax())
        if np.isinf(ulps[worst]):
            unbounded = int(np.count_nonzero(is_unbounded := np.isinf(ulps)))
            self._profile.histogram[-1] += unbounded
            judged -= unbounded
            ulps = np.where(is_unbounded, 0, ulps)
            worst = int(ulps.argmax())
        self._count_steps(ulps, float(ulps[worst]), judged)
        for bins in self._bins:
            bins.add(plain(piece.of(bins.operand)), ulps, worst, is_judged)
        if judged and ulps[worst] > self._most_ulps:
            worst = _plainest(piece, (errors.ulps == ulps[worst]) & ~errors.open)
            self._worst, self._most_ulps = element(worst), float(ulps[worst])
        if errors.shares is None:
            return
        self.budget_used = max(self.budget_used, float(errors.shares.max(initial=0, where=errors.shares <= 1)))
        tightest = int(errors.shares.argmax())
        if errors.shares[tightest] > self._most_share:
            tightest = _plainest(piece, errors.shares == errors.shares[tightest])
            self._tightest, self._most_share = element(tightest), float(errors.shares[tightest])
        if errors.shares[tightest] > 1:
            self._count_broken(piece, errors.ulps, errors.shares, fail_ratio(dtype_name(got)))

    def _count_steps(self, ulps: Array, most: float, left: int) -> None:
        for position, step in enumerate((*ULP_STEPS, np.inf)):
            above = int(np.count_nonzero(ulps > step)) if most > step else 0
            self._profile.histogram[position] += left - above
            if not (left := above):
                return

    def _count_broken(self, piece: Piece, ulps: Array, shares: Array, limit: float) -> None:
        places = np.flatnonzero(shares > 1)
        fails = shares[places] > limit
        failed = int(np.count_nonzero(fails))
        self._profile.failed += failed
        self._profile.warned += places.size - failed
        for bins in self._bins:
            bins.add_broken(plain(piece.of(bins.operand))[places], ulps[places], shares[places], fails)

    def taken(self) -> tuple[Profile, Element | None, Element | None]:
        """The profile since the last time, with the elements for its `worst` and its `tightest`."""
        taken = self._profile, self._worst, self._tightest
        self._profile.axes = [bins.taken() for bins in self._bins]
        self._profile, self._worst, self._tightest = empty_profile(self._domain), None, None
        return taken
