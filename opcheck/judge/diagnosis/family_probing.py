"""The condition of a fault in a reference file's family, in the lengths and arguments that its user knows."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from opcheck.cases.case import Case
from opcheck.cases.edits import with_inputs
from opcheck.judge.diagnosis.conditions import Condition, Test, numbers_of
from opcheck.judge.diagnosis.probing import Probes
from opcheck.judge.diagnosis.trial import Trial, fingerprint
from opcheck.judge.verdict import Fault
from opcheck.spec.example import Knob

_BLOCKS = tuple(2**power for power in range(1, 13))
_MOST_TRACED = 2**30  # work; a trace holds the reference in float64 beside the candidate
_LONGEST_PROBE = 2**13


def _is_about_digits(test: Test) -> bool:
    """That small whole numbers pass says more of the budget, which is wider for them, than of the fault."""
    return test.name == "fraction" or (test.name in ("above", "below") and abs(test.value) <= 4)


class FamilyProbes(Probes):
    def __init__(self, trial: Trial, case: Case, fault: Fault, drawn: Case) -> None:
        """`drawn` is the case before shrinking, which may have left no room for other integers."""
        super().__init__(trial, case, fault)
        assert trial.oracle.family is not None
        self._family, self._example = trial.oracle.family, trial.oracle.family.example
        self._point, self._drawn = self._family.point(case), drawn

    @cached_property
    def _roomy(self) -> Case:
        """A failing case with room for distinct indices, and for the file's own."""
        example = self._example
        if not (example.roles or example.structured) or self._trial.is_spent:
            return self._drawn
        point = self._family.point(self._drawn)
        for knob in (knob for knob in example.knobs if knob.is_size):
            point = knob.moved(point, max(point[knob.place], example.usual[knob.place])) or point
        larger = self._family.moved(self._drawn, point)
        return larger if larger and self._fails(larger) else self._drawn

    def condition(self) -> Condition:
        """A deep function hides a fault at some small sizes by chance, so every failure that was seen must fit."""
        if self._family.is_costly:
            return Condition()
        if self._family.is_own_draw(self._drawn):  # so no size or argument is to blame
            return Condition(tuple(test for test in self._value_tests() if test.name in ("negative", "positive")))
        failures = [self._drawn, *(case for case, _ in self._trial.evidence)]
        tests = (self._as_seen(test, failures) for test in super().condition().tests if not _is_about_digits(test))
        return Condition(
            tuple(test for test in tests if test and all(np.any(test.holds(self.spec, f)) for f in failures))
        )

    def _as_seen(self, test: Test, failures: list[Case]) -> Test | None:
        """Shrinking stops at a clear failure, and a smaller size may have failed less clearly."""
        if test.name != "number-from":
            return test
        least = min(numbers_of(self.spec, case)[test.subjects[0]] for case in failures)
        return replace(test, value=least) if least > test.value // 2 else None

    def _passes(self, case: Case) -> bool | None:
        """A warning is no pass here: it is the same fault, where it happens to be smaller."""
        return self._trial.passes(case, grades=("fail", "warn"))

    def _is_required_anyway(self, test: Test) -> bool:
        return False

    def _passes_at(self, knob: Knob, value: Any) -> bool | None:
        moved = self._family.moved(self.case, knob.moved(self._point, value))
        return self._passes(moved) if moved else None

    def _tie_tests(self) -> Iterator[Test]:
        yield from super()._tie_tests()
        for name in self._example.roles:
            others = filter(None, (self._family.without_repeats(case, name) for case in (self.case, self._roomy)))
            if (other := next(others, None)) and self._passes(other):
                yield Test("repeated", (name,), anywhere=True)

    def _attr_tests(self) -> Iterator[Test]:
        for knob in self._example.knobs:
            own = self._example.point[knob.place]
            if not knob.is_size and self._point[knob.place] != own:
                yield Test("number-not", (str(knob.place),), own)

    def _shape_tests(self, explained: bool, by_value: bool) -> Iterator[Test]:
        point, settled = self._point, set[Any]()
        for knob in (knob for knob in self._example.knobs if knob.is_size):
            if knob.has_parts and (unequal := [p for p in knob.places if point[p] != point[knob.place]]):
                if all(self._passes_at(knob, point[place]) for place in (knob.place, unequal[0])):
                    yield Test("numbers-differ", (str(knob.place), str(unequal[0])))
                    settled.update(knob.places)
            elif knob.place not in settled:
                yield from self._size_tests(knob, is_explained=explained or by_value)
                settled.update(knob.places if knob.has_parts else ())

    def _size_tests(self, knob: Knob, is_explained: bool) -> Iterator[Test]:
        size, subject = self._point[knob.place], (str(knob.place),)
        own, usual = (point[knob.place] for point in (self._example.point, self._example.usual))
        if has_bound := size > max(2 * knob.least, 3) + 8 * is_explained:
            yield Test("number-from", subject, size)
        aligned = -(-size // 256) * 256 if size < 256 else -(-size // _BLOCKS[-1]) * _BLOCKS[-1]
        passing = next(
            (n for n in (usual, aligned, own) if size != n <= _LONGEST_PROBE and self._passes_at(knob, n)), 0
        )
        if not passing:
            return
        for block in (block for block in _BLOCKS if size % block and not passing % block):
            whole = -(-size // block) * block
            if self._passes_at(knob, whole) and self._passes_at(knob, whole + block):
                if any(self._passes_at(knob, whole + rest) is False for rest in (block - knob.least, size % block)):
                    yield Test("number-ragged", subject, block)
                    return
                break
        if passing > size and self._passes_at(knob, passing + knob.least):
            larger = (size + 1, *(block for block in _BLOCKS if size < block < passing), passing)
            bound = next((n for n in larger if self._passes_at(knob, n)), passing)
            yield Test("number-is", subject, size) if bound == size + 1 else Test("number-under", subject, bound)
        elif passing == own and not (has_bound and own < size):
            yield Test("number-not", subject, own)

    def hints(self) -> list[str]:
        self._trial.allow(6 * len(self._example.inputs), 0 if self._family.is_costly else 10)
        needed = list(self._needed_values(self.case)) or list(self._needed_values(self._roomy))
        return [*needed, *self._first_departure()]

    def _needed_values(self, case: Case) -> Iterator[str]:
        example = self._example
        for name in example.roles:
            if self._passes_with_own(case, [name]):
                yield f"it passes with get_inputs()'s own {name}"
            elif case is self._roomy and case.inputs[name].any() and self._passes(self._zeroed(case, name)):
                yield f"it passes where all of {name} is 0"
        if all(self._passes_with_own(one, list(example.parameters)) for one in (self._drawn, case)):
            yield "it passes with the parameters as they are initialised: it ignores one, or keeps an early copy"
        structured = [
            name for name in example.structured if name not in example.roles or case.inputs[name].dtype == bool
        ]
        for names in ([*structured], *([name] for name in structured)) if structured else ():
            if self._passes_with_own(case, names):
                mend = f"if the kernel may rely on that structure, give --hold {','.join(names)}"
                yield f"it passes with get_inputs()'s own {' and '.join(names)}; {mend}"
                return

    def _zeroed(self, case: Case, name: str) -> Case:
        return with_inputs(self.spec, case, {name: np.zeros_like(case.inputs[name])})

    def _passes_with_own(self, case: Case, keys: list[str]) -> bool:
        other = self._family.with_own(case, keys) if keys and not self._trial.is_spent else None
        return bool(other and fingerprint(other) != fingerprint(case) and self._passes(other))

    def _first_departure(self) -> Iterator[str]:
        if self._example.is_module and self.fault.wrong_numbers and self._example.least_work <= _MOST_TRACED:
            forward = replace(self.case, check="forward", upstream={}, directions={}, traced=True)
            outcome = self._trial.kernel.call(forward, 10 * self._trial.kernel.timeout)
            yield from itertools.islice(outcome.observed.get("departure", ()), 1)
