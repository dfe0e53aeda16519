"""The points of a family that the reference takes within a limit of work, found at as little cost as can be."""

from opcheck.cases.family.knobs import MOST_WORK
from opcheck.cases.family.own_size import FIXED_WORK, WHOLE_WORK, sample_point
from opcheck.cases.family.trying import Tried, elements_at, taken
from opcheck.spec.example import Point
from opcheck.spec.loaded_example import LoadedExample

CHEAP_POINT = 2**23
_KEPT_POINTS = 64
_MUCH_LARGER = 100  # times the small point's inputs
_LONG_SHARES = (1 / 80, 1 / 10)  # of the limit, in elements of the inputs; a longer call is refused at no cost
_MOST_LONG_REFUSALS = 4  # since each takes as long as a case


class AffordableCalls:
    def __init__(self, loaded: LoadedExample) -> None:
        self._loaded, self._example = loaded, loaded.example
        self._tried: dict[str, Tried | None] = {}
        self._long_refusals = 0
        has_small = not self._example.fixed and self._example.least_work <= CHEAP_POINT
        self._small = taken(loaded, self._example.small, MOST_WORK) if has_small else None

    def usual_work(self) -> int:
        """Of the call that stands for the example, or of the costliest that was asked for."""
        calls = (self.at(point, FIXED_WORK) for point in self._example.fixed or [self._example.usual])
        return max(call.work if call else 0 for call in calls)

    def at(self, point: Point, limit: float) -> Tried | None:
        example = self._example
        if example.rows and point == example.point:
            point = sample_point(example, example.rows)
        if (key := repr(list(point.values()))) not in self._tried:
            if len(self._tried) == _KEPT_POINTS:
                self._tried.clear()
            call = self._tried_anew(point, min(limit, FIXED_WORK if example.fixed else MOST_WORK))
            # At another rate a dropout becomes random, and then nothing can be compared.
            self._tried[key] = None if call and call.is_random and not example.is_random else call
        return call if (call := self._tried[key]) and call.work <= limit else None

    def _tried_anew(self, point: Point, limit: float) -> Tried | None:
        elements = elements_at(self._loaded, point)
        is_long = _LONG_SHARES[0] < elements / limit < _LONG_SHARES[1]
        if limit < WHOLE_WORK and self._small:
            times = elements / max(elements_at(self._loaded, self._example.small), 1)
            is_too_large = times > _MUCH_LARGER and times * self._small.elements > 2 * limit
            if is_too_large or (is_long and self._long_refusals >= _MOST_LONG_REFUSALS):
                return None
        call = taken(self._loaded, point, limit)
        self._long_refusals += is_long and not call
        return call
