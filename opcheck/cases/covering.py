"""A covering array: few rows, in which each level of each factor meets each level of every other."""

import itertools
import random
from functools import lru_cache

Choice = tuple[int, int]  # a factor and its level
_TRIES = 12  # at completing a row, since early choices may rule out every level of a later factor


@lru_cache(maxsize=8)
def covering_rows(sizes: tuple[int, ...], clashes: frozenset[frozenset[Choice]], seed: int) -> list[tuple[int, ...]]:
    """`sizes` has the number of levels of each factor. No row holds all the choices of one of the `clashes`.

    Each row starts from a pair that is still missing, and takes for each other factor the level that adds most.
    """
    dice = random.Random(seed)
    choices = [[(factor, level) for level in range(size)] for factor, size in enumerate(sizes)]
    pairs = (pair for two in itertools.combinations(choices, 2) for pair in itertools.product(*two))
    wanted = [pair for pair in pairs if frozenset(pair) not in clashes]
    # Pairs of the largest factors come first, since they decide how many rows there must be.
    dice.shuffle(wanted)
    wanted.sort(key=lambda pair: -sizes[pair[0][0]] * sizes[pair[1][0]])
    missing: dict[Choice, set[Choice]] = {choice: set() for levels in choices for choice in levels}
    for one, other in wanted:
        missing[one].add(other)
        missing[other].add(one)
    ruled_out_by = {choice: [clash - {choice} for clash in clashes if choice in clash] for choice in missing}

    def completed(row: set[Choice], is_greedy: bool) -> set[Choice] | None:
        def gain(choice: Choice) -> tuple[float, ...]:
            return (len(missing[choice] & row), len(missing[choice]), dice.random())[0 if is_greedy else 2 :]

        for levels in dice.sample([own for own in choices if row.isdisjoint(own)], len(sizes) - 2):
            if not (allowed := [choice for choice in levels if not any(map(row.issuperset, ruled_out_by[choice]))]):
                return None
            row.add(max(allowed, key=gain))
        return row

    rows = []
    for one, other in wanted:
        tries = (completed({one, other}, turn < _TRIES // 2) for turn in range(_TRIES))
        if other in missing[one] and (row := next(filter(None, tries), None)):
            rows.append(tuple(level for _, level in sorted(row)))
            for choice in row:
                missing[choice] -= row
    return rows
