"""Which calls of a family a candidate takes, in words, and whether that is enough for a pass."""

import math
from typing import Any

from opcheck.cases.case import Case
from opcheck.cases.source import Acceptance
from opcheck.spec.example import Example, Place, Point

_MOST_POINTS = 2000
_MOST_NAMED = 6
Numbers = tuple[Any, ...]


def call_text(example: Example, point: Point) -> str:
    shapes = [f"{name} {list(shape)}" for name, shape in example.shapes_at(point).items()]
    return ", ".join([*shapes, *(f"{p} = {n}" for p, n in point.items() if not p.is_axis and n != example.point[p])])


class AcceptedCalls(Acceptance):
    def __init__(self, example: Example) -> None:
        self._example, self._places = example, list(example.point)
        self._taken: dict[Numbers, int] = {}  # with the number of cases
        self._declined: dict[Numbers, None] = {}

    def _numbers(self, point: Point) -> Numbers:
        return tuple(point.get(place) for place in self._places)

    def _point(self, numbers: Numbers) -> Point:
        return dict(zip(self._places, numbers, strict=True))

    def add(self, case: Case, is_declined: bool) -> None:
        # A kernel that refuses a stride or a shared operand has said nothing of sizes or values.
        if len(self._taken) + len(self._declined) < _MOST_POINTS and not (case.layouts or case.shared):
            numbers = self._numbers(self._example.point_of(case.full_shapes, case.attrs))
            if is_declined:
                self._declined[numbers] = None
            else:
                self._taken[numbers] = self._taken.get(numbers, 0) + 1

    def point_to_draw_at(self) -> Point | None:
        example = self._example
        if example.fixed or not self._taken or self._numbers(example.small) not in self._declined:
            return None
        if self._numbers(example.small) in self._taken:  # it declines by value, which counts at the example's shapes
            return None if example.small == example.usual else example.usual
        points = [self._point(numbers) for numbers in self._taken]
        own = [p for p in points if all(p[place] == example.point[place] for place in self._choices())] or points
        return min(own, key=lambda p: sum(map(math.prod, example.shapes_at(p).values())))

    def _choices(self) -> list[Place]:
        return [knob.place for knob in self._example.knobs if not knob.is_size]

    def notes(self) -> list[str]:
        example, notes = self._example, []
        own = self._numbers(example.point)
        if example.fixed or not (self._taken or self._declined):
            return []
        if own not in self._taken and own not in self._declined:
            why = f": {example.too_large}" if example.too_large else ""
            notes.append(f"the example's own size, {call_text(example, example.point)}, was not run{why}")
        elif example.rows:
            notes.append("at the example's own size, 3 rows were repeated to fill the inputs")
        if self._taken and (limits := self._limits()):
            notes.append(f"the candidate accepts {'; '.join(limits)}")
        return notes

    def _blamed(self) -> dict[int, set[Any]]:
        """By position among the places, the values that no accepted call has. One alone in its call is proof."""
        accepted = [set(values) for values in zip(*self._taken, strict=True)]
        groups = [[self._places.index(place) for place in knob.places] for knob in self._example.knobs]
        alone: dict[int, set[Any]] = {}
        together: dict[int, set[Any]] = {}
        for numbers in self._declined if accepted else ():
            new = {place for place, value in enumerate(numbers) if value not in accepted[place]}
            knob = min((group for group in groups if new <= set(group)), key=len, default=None)
            for place in [min(new)] if knob and new else new:
                (alone if knob else together).setdefault(place, set()).add(numbers[place])
        return alone or together

    def _limits(self) -> list[str]:
        if not self._declined.keys() - self._taken.keys():
            return []
        if len(self._taken) == 1:
            return [f"only {call_text(self._example, self._point(next(iter(self._taken))))}"]
        described = [
            f"{self._places[place]} {_described({numbers[place] for numbers in self._taken}, declined)}"
            for place, declined in sorted(self._blamed().items())
        ]
        return described[:_MOST_NAMED] or ["only some combinations of sizes and arguments, such as equal lengths"]

    def doubt(self) -> str | None:
        example = self._example
        for point in example.fixed or (example.point, example.usual):
            if (numbers := self._numbers(point)) in self._declined:
                if numbers in self._taken:
                    mend = "if that is meant, declare it with `finite` or `range`, or --hold the input"
                    return f"at the example's shapes the candidate declines some values; {mend}"
                if point == example.point or self._numbers(example.point) not in self._taken:
                    mend = "" if example.fixed else "; if it takes only the example's sizes, give --fixed-shapes"
                    return f"the candidate declines {call_text(example, point)}, which stands for the example{mend}"
        if self._numbers(example.point) not in self._taken and not example.fixed:
            for place, values in self._blamed().items():
                if (own := example.point[self._places[place]]) in values:
                    return f"the candidate declines the example's own {self._places[place]} of {own}"
        return None


def _described(accepted: set[Any], declined: set[Any]) -> str:
    low, high = min(accepted), max(accepted)
    if low == high:
        return f"only at {low}"
    step = math.gcd(*accepted) if all(type(value) is int for value in accepted) else 1
    parts = [f"in multiples of {step}"] * (step > 1 and any(value % step for value in declined))
    aligned = [value for value in declined if step < 2 or not value % step]
    parts += [f"from {low}"] * any(value < low for value in aligned)
    parts += [f"up to {high}"] * any(value > high for value in aligned)
    inside = sorted(value for value in aligned if low < value < high)
    return " ".join([*parts, *([f"but not at {', '.join(map(str, inside[:_MOST_NAMED]))}"] if inside else [])])
