"""The calls that a kernel's process has made, kept to reproduce a fault that depends on earlier calls."""

from collections import deque

from opcheck.cases.case import Case

_MOST_CASES = 512  # at each end; a default run has fewer in all
_MOST_ELEMENTS = 2**22


class History:
    """The first calls and the latest ones, so that memory does not grow with the number of cases."""

    def __init__(self) -> None:
        self._first: list[Case] = []
        self._latest: deque[tuple[Case, int]] = deque()
        self._first_size = self._latest_size = 0

    def __bool__(self) -> bool:
        return bool(self._first)

    def add(self, case: Case) -> None:
        size = case.size
        has_room = len(self._first) < _MOST_CASES and self._first_size + size <= _MOST_ELEMENTS
        if not self._first or (has_room and not self._latest):
            self._first.append(case)
            self._first_size += size
            return
        self._latest.append((case, size))
        self._latest_size += size
        while len(self._latest) > _MOST_CASES or (self._latest_size > _MOST_ELEMENTS and len(self._latest) > 1):
            self._latest_size -= self._latest.popleft()[1]

    def cases(self) -> list[Case]:
        return self._first + [case for case, _ in self._latest]
