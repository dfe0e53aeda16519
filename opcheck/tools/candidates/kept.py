"""What a worker keeps from one candidate to the next: the cases, what is due for them, and which have caught most."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from opcheck.cases.case import Case
from opcheck.cases.source import Acceptance, Sampling, Source
from opcheck.oracle.base import Oracle
from opcheck.spec.example import Point

_MOST_LISTS = 8  # candidates that declare other limits, or decline other calls, get other cases


class KeptCases(Source):
    ends_at_plain_failure = True

    def __init__(self, source: Source, make_oracle: Callable[[], Oracle]) -> None:
        self._source, self._make_oracle = source, make_oracle
        self.oracle = make_oracle()
        self._lists: dict[tuple[str, ...], tuple[list[Case], Iterator[Case]]] = {}
        self._catches: Counter[Case] = Counter()

    def make_room(self) -> None:
        if len(self._lists) > _MOST_LISTS:
            self.oracle, self._lists, self._catches = self._make_oracle(), {}, Counter()

    def has_caught(self, case: Case) -> None:
        if any(case in drawn for drawn, _ in self._lists.values()):
            self._catches[case] += 1

    def is_first(self, case: Case) -> bool:
        """The first case is the example, or stands for it."""
        return any(key[0] == "ordinary" and drawn[:1] == [case] for key, (drawn, _) in self._lists.items())

    def _kept(self, part: str, sampling: Sampling, draw: Callable[[], Iterable[Case]]) -> Iterator[Case]:
        support = sampling.support
        key = part, sampling.check, sampling.dtype, repr((support.limits.keys, support.layouts, support.guards))
        if key not in self._lists:
            self._lists[key] = [], iter(draw())
        drawn, rest = self._lists[key]
        yield from [*drawn[:1], *sorted(drawn[1:], key=lambda case: -self._catches[case])]
        for case in rest:
            drawn.append(case)
            self.oracle.keep([case])
            yield case

    def cases(self, sampling: Sampling, count: int | None) -> Iterator[Case]:
        return self._kept("ordinary", sampling, lambda: self._source.cases(sampling, count))

    def longest(self, sampling: Sampling) -> Iterator[Case]:
        return self._kept("longest", sampling, lambda: self._source.longest(sampling))

    def cases_at(self, sampling: Sampling, point: Point) -> Iterator[Case]:
        return self._kept(repr(point), sampling, lambda: self._source.cases_at(sampling, point))

    def more_cases(self, sampling: Sampling) -> Iterator[Case]:
        return self._source.more_cases(sampling)

    def acceptance(self) -> Acceptance | None:
        return self._source.acceptance()
