"""The compiled graphs of a backend that compiles each kind of call. Runs in the kernel's process.

Part of a compilation's time does not depend on the graph's size, so many calls are put side by side in one graph.
A case runs all of it: its own tensors go in its slot, and the others get those that they were compiled with.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from opcheck.cases.case import Case
from opcheck.cases.compilations import signature

Function = Callable[[Any], Any]  # takes nested tensors, and returns some


class _Call(NamedTuple):
    function: Function
    arguments: Any


class _Slot(NamedTuple):
    graph: Function
    arguments: list[Any]  # of every slot of the graph
    position: int


class Graphs(ABC):
    def __init__(self) -> None:
        self.uses_shared = False  # otherwise each call gets a graph of its own
        self._alone: dict[Hashable, Function] = {}
        self._slots: dict[Hashable, _Slot] = {}
        self._collected: dict[Hashable, _Call] | None = None

    def __len__(self) -> int:
        return len(self._alone) + len(self._slots)

    @abstractmethod
    def compiled(self, function: Function, shared: bool = False) -> Function: ...

    @abstractmethod
    def finish(self, arguments: Sequence[Any], results: Sequence[Any]) -> None:
        """Does what a shared graph's first call has put off, so that an error in that is not blamed on one case."""

    def run(self, case: Case, function: Function, arguments: Any, may_share: bool = True) -> Any:
        key = signature(case)
        if self._collected is not None:
            if may_share and key not in self._slots and key not in self._alone:
                self._collected.setdefault(key, _Call(function, arguments))
            raise NotImplementedError("the call was only collected")
        if self.uses_shared and (slot := self._slots.get(key)):
            given = [*slot.arguments[: slot.position], arguments, *slot.arguments[slot.position + 1 :]]
            return slot.graph(given)[slot.position]
        if key not in self._alone:
            self._alone[key] = self.compiled(function)
        return self._alone[key](arguments)

    @contextmanager
    def sharing(self) -> Iterator[None]:
        """The calls that are made inside return nothing. At the end they are compiled together, and run once."""
        calls = self._collected = {}
        try:
            yield
        finally:
            self._collected = None
        if len(calls) < 2:
            return
        functions, arguments = ([*column] for column in zip(*calls.values(), strict=True))

        def side_by_side(given: Any) -> list[Any]:
            return [_traced(function, its_own) for function, its_own in zip(functions, given, strict=True)]

        graph = self.compiled(side_by_side, shared=True)
        self.finish(arguments, results := graph(arguments))
        self._slots |= {key: _Slot(graph, arguments, n) for n, key in enumerate(calls) if results[n]}


def _traced(function: Function, arguments: Any) -> Any:
    """A call that cannot be traced gets no slot. It raises again when its case runs alone."""
    try:
        return function(arguments)
    except Exception:
        return []
