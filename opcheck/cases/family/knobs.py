"""Learns from the reference which numbers of its example may change, and at which sizes it is cheap to run."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from opcheck.cases.family.trying import Tried, taken, tried
from opcheck.core import dtypes
from opcheck.core.errors import OutsideDomainError, TooCostlyError, UsageError
from opcheck.spec.example import Example, Knob, Place, Point
from opcheck.spec.loaded_example import LoadedExample

USUAL_WORK = 2**21  # of the call that stands in for a larger example
_CHEAP_EXAMPLE = 2**23
MOST_WORK = 2**32  # of the cheapest call, for the reference to be checked at all
_LEARNING_WORK = 2**29
_PER_TRY = 100_000
_CAPS = (8, 16, 32, 64, 128, 256, 512, 1024, 4096)
_DIVISORS = (1024, 256, 64, 32, 16, 8, 4, 2, 1)
_COSTLY = 2**28
_LADDER = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 48, 64, 128, 256)
_SMALL_SIZES = (3, 5, 4, 7, 6, 9)
_MOST_TRIPLES = 40


def cheap_point(loaded: LoadedExample, proposed: list[Knob]) -> tuple[Point, Tried]:
    """The example if that is cheap, else the first that the reference takes of ever larger scalings of it."""
    own = loaded.example.point
    with suppress(TooCostlyError):
        return own, tried(loaded, own, _CHEAP_EXAMPLE)
    seen, cause = [], ""
    for point in (*_scalings(own, [knob for knob in proposed if knob.is_size]), own):
        if point not in seen:
            seen.append(point)
            try:
                point, call = _trimmed(loaded, proposed, point, tried(loaded, point, MOST_WORK))
                return _with_fewer_rows(loaded, proposed, point, call)
            except TooCostlyError:
                pass
            except OutsideDomainError as error:
                if point == own:
                    raise
                cause = f", and with smaller ones it fails: {error}"
    mend = "give sizes that it takes with --set NAME=VALUE"
    raise UsageError(f"{loaded.example.path}: its sizes are too large to run{cause}; {mend}")


def _scalings(own: Point, sizes: list[Knob]) -> Iterator[Point]:
    """Equal sizes stay equal. A fixed image size is reached first with the batch and the widths still small."""
    for batch, width in ((4, _CAPS[0]), (4, None), (None, None)):
        for cap, divisor in zip(_CAPS, _DIVISORS, strict=True):
            for in_proportion in (False, True):  # one size may have to stay twice another
                point = own
                for knob in sizes:
                    own_cap = batch if _is_batch(own, knob) else None if knob.place.is_axis else width
                    size_cap = max(own[knob.place] // divisor, 4) if in_proportion else cap
                    point = knob.moved(point, _capped(point[knob.place], own_cap or size_cap)) or point
                yield point


def _is_batch(own: Point, knob: Knob) -> bool:
    first = next(iter(own))
    return first.is_axis and knob.place.is_axis and knob.place.entry == 0 and own[knob.place] == own[first]


def _trimmed(loaded: LoadedExample, knobs: list[Knob], point: Point, call: Tried) -> tuple[Point, Tried]:
    """One size that the reference is strict about must not keep the others large. Equal sizes are cut together."""
    own, sizes = loaded.example.point, [knob for knob in knobs if knob.is_size]
    for length in sorted({own[knob.place] for knob in sizes}, reverse=True):
        equal = [knob for knob in sizes if own[knob.place] == length]
        for group in (equal, [knob for knob in equal if knob.place.is_axis]):
            cut = point
            for knob in group:
                cut = knob.moved(cut, _capped(cut[knob.place], 4 if _is_batch(own, knob) else _CAPS[0])) or cut
            if call.work > USUAL_WORK and cut != point and (cheaper := taken(loaded, cut, call.work)):
                point, call = cut, cheaper
    return point, call


def _with_fewer_rows(loaded: LoadedExample, knobs: list[Knob], point: Point, call: Tried) -> tuple[Point, Tried]:
    """For a network whose image size is fixed, the batch is all that is left to cut."""
    batch = [knob for knob in knobs if _is_batch(loaded.example.point, knob)]
    for rows in (2, 1):
        fewer = {**point, **{place: rows for knob in batch for place in knob.places}}
        if call.work > _COSTLY and fewer != point and (cheaper := taken(loaded, fewer, call.work)):
            point, call = fewer, cheaper
    return point, call


def learnt(loaded: LoadedExample, proposed: list[Knob], start: Point, first: Tried) -> Example:
    """The example with its knobs, a point that stands in for it, and a small one. `first` is the call at `start`."""
    return _Learner(loaded, start, first).example(proposed)


def _halved(length: int) -> int:
    return length // 2 | 1 if length % 2 else length // 2


def _capped(length: int, cap: int) -> int:
    return length if length <= cap else _capped(_halved(length), cap)


def _merged(knobs: Sequence[Knob]) -> Knob:
    places = tuple(dict.fromkeys(place for knob in knobs for place in knob.places))
    slopes = {place: slope for knob in knobs for place, slope in knob.slopes.items()}
    return Knob(places, slopes, any(knob.is_size for knob in knobs))


class _Learner:
    def __init__(self, loaded: LoadedExample, start: Point, first: Tried) -> None:
        self._loaded, self._own, self._start, self._work = loaded, loaded.example.point, start, first.work
        self._first_call = first
        self._has_integers = any(dtype in dtypes.INTEGERS for dtype in loaded.example.inputs.values())
        self._left = _LEARNING_WORK

    def example(self, proposed: list[Knob]) -> Example:
        knobs = self._free(proposed)
        sizes = [knob for knob in knobs if knob.is_size]
        usual = self._grown(sizes)
        parts = [self._parts(knob) for knob in sizes]
        sizes = [replace(knob, has_parts=bool(own)) for knob, own in zip(sizes, parts, strict=True)]
        small, sizes = self._shrunk([*sizes, *itertools.chain(*parts)])
        choices = [knob for knob in knobs if not knob.is_size]
        return replace(self._loaded.example, knobs=(*sizes, *choices), usual=usual, small=small or usual)

    def _taken(self, point: Point | None, limit: float | None = None) -> Tried | None:
        found = taken(self._loaded, point, limit or max(8 * self._work, _CHEAP_EXAMPLE))
        # A try widens no parameter and judges no element, so it costs less than a case.
        call = found or self._first_call
        self._left -= _PER_TRY + call.own_work + (call.work - call.own_work) // 8
        return found

    def _moves(self, knob: Knob) -> bool:
        value = self._start[knob.place]
        others = [2 * value, value + 1, *([value // 2] if value > 3 else [])] if value > 1 else [3, 2]
        return any(self._left > 0 and self._taken(knob.moved(self._start, other)) for other in others)

    def _is_meant_to_move(self, knob: Knob) -> bool:
        """A reference that slices or indexes also takes an axis that is merely longer than it needs."""
        value = self._start[knob.place]
        larger, smaller = (
            next(filter(None, (self._left > 0 and self._taken(knob.moved(self._start, n)) for n in lengths)), None)
            for lengths in ([2 * value, value + 1] if value > 1 else [3], [value - 1, value // 2] * (value > 3))
        )
        if not larger or (value > 3 and not smaller):
            return False
        is_ignored = (larger.output_shapes, larger.checksum) == (
            self._first_call.output_shapes,
            self._first_call.checksum,
        )
        return not (is_ignored and self._has_integers)

    def _free(self, knobs: list[Knob]) -> list[Knob]:
        """Each size, joined with as few equal ones as the reference needs. A choice is tried only when it is drawn."""
        named = {place for variable in self._loaded.example.variables for place in variable.slopes}
        sizes, alone = self._with_twins([knob for knob in knobs if knob.is_size], named), []
        for knob in sizes:
            is_own = knob.place in named or not knob.place.is_axis or not self._equals(knob, sizes)
            if (self._moves if is_own else self._is_meant_to_move)(knob) or self._left <= 0:
                alone.append(knob)
        choices = [knob for knob in knobs if not knob.is_size]
        groups = self._groups([knob for knob in sizes if knob not in alone], sizes + choices, self._is_meant_to_move)
        rest = [knob for knob in sizes if knob not in alone and not any(knob.place in group.places for group in groups)]
        alone += [knob for knob in rest if self._has_integers and self._moves(knob)]
        groups += self._groups([knob for knob in rest if knob not in alone], sizes + choices, self._moves)
        rest = [knob for knob in rest if knob not in alone and not any(knob.place in group.places for group in groups)]
        in_proportion = (_merged(pair) for pair in itertools.combinations(rest[:6], 2))
        return [*alone, *groups, *filter(self._moves, in_proportion), *choices]

    def _with_twins(self, sizes: list[Knob], named: set[Place]) -> list[Knob]:
        """Tensors of one shape that integers address, such as the pages of keys and of values, keep one shape."""
        example, twins = self._loaded.example, dict[Any, list[Knob]]()
        shapes = example.shapes_at(self._own)
        for knob in sizes:
            place = knob.place
            may_have_twin = self._has_integers and place.is_axis and place not in named
            twins.setdefault((shapes[place.name], place.entry) if may_have_twin else id(knob), []).append(knob)
        return [_merged(members) for members in twins.values()]

    def _equals(self, knob: Knob, others: list[Knob]) -> list[Knob]:
        return [other for other in others if other is not knob and self._is_equal(knob.place, other.place)]

    def _groups(self, tied: list[Knob], others: list[Knob], moves: Callable[[Knob], bool]) -> list[Knob]:
        groups: list[Knob] = []
        for knob in tied:
            if not any(knob.place in group.places for group in groups):
                sets = ([knob, *partners] for partners in self._partners(knob, self._equals(knob, others)) if partners)
                groups += itertools.islice(filter(moves, map(_merged, sets)), 1)
        return groups

    def _is_equal(self, one: Place, other: Place) -> bool:
        return type(self._own[other]) is int and all(point[one] == point[other] for point in (self._own, self._start))

    def _partners(self, knob: Knob, equal: list[Knob]) -> Iterator[Sequence[Knob]]:
        shapes = self._loaded.example.shapes_at(self._own)

        def from_end(place: Place) -> Any:
            return place.is_axis and (place.entry or 0) - len(shapes[place.name])

        yield from ([other] for other in equal)
        yield [other for other in equal if from_end(other.place) == from_end(knob.place)]
        yield [other for other in equal if other.place.is_axis and other.place.entry == knob.place.entry]
        yield from itertools.islice(itertools.combinations(equal, 2), _MOST_TRIPLES)
        yield equal

    def _parts(self, knob: Knob) -> list[Knob]:
        """Lengths that one variable makes equal, and that the reference lets differ."""
        is_named = any(knob.place in variable.slopes for variable in self._loaded.example.variables)
        if (
            not is_named
            or len(knob.places) < 2
            or self._has_integers
            or knob.slopes
            or len({self._own[place] for place in knob.places}) > 1
        ):
            return []
        if not all(place.is_axis for place in knob.places):
            # Axes may part from an argument only if the reference checks that argument against the rest.
            arguments = Knob(tuple(place for place in knob.places if not place.is_axis))
            if self._moves(arguments):
                return []
        axes = [Knob((place,), is_size=True) for place in knob.places if place.is_axis]
        alone = [axis for axis in axes if self._is_meant_to_move(axis)]
        tied = [axis for axis in axes if axis not in alone]
        groups = self._groups(tied, tied, lambda part: len(part.places) < len(axes) and self._is_meant_to_move(part))
        return alone + groups

    def _grown(self, sizes: list[Knob]) -> Point:
        """Doubles the size that is furthest below the example's, while the call stays cheap."""
        point, limit = self._start, max(USUAL_WORK, min(3 * self._work, self._work + 2**26))
        growing = list(sizes)
        while growing := [knob for knob in growing if point[knob.place] < self._own[knob.place] and self._left > 0]:
            # By their logarithms, so that no size stays tiny because another is huge.
            knob = min(growing, key=lambda k: point[k.place].bit_length() / self._own[k.place].bit_length())
            larger = knob.moved(point, _capped(self._own[knob.place], 2 * point[knob.place] + 1))
            if larger and larger != point and self._taken(larger, limit):
                point = larger
            else:
                growing.remove(knob)
        return point

    def _shrunk(self, sizes: list[Knob]) -> tuple[Point | None, list[Knob]]:
        """A few elements along each axis, in lengths that differ, and each knob with its least value."""
        point, found, used = self._start, [], set[int]()
        for knob in sizes:
            if self._left <= 0:
                return None, sizes
            least = self._first(knob, point, (n for n in _LADDER[1:] if n < point[knob.place])) or point[knob.place]
            knob = replace(knob, may_be_one=least <= 2)
            least = self._first(knob, point, [1]) or least
            # With room to spare, so that a window slides and a group has several members.
            roomy = _SMALL_SIZES if least <= 2 else (*range(2 * least + 1, 2 * least + 4), 3 * least, 2 * least)
            wanted = (*(n for n in roomy if n not in used), *roomy)
            if size := self._first(knob, point, wanted):
                point = knob.moved(point, size) or point
                used.add(size)
            found.append(replace(knob, least=least))
        return point, found

    def _first(self, knob: Knob, point: Point, values: Iterable[int]) -> int | None:
        return next((value for value in values if self._taken(knob.moved(point, value))), None)
