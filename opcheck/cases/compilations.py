"""Which cases one compiled graph can serve, and how a result keeps to a number of compilations."""

import itertools
import random
from collections.abc import Hashable, Mapping, Sequence

from opcheck.cases.case import Case

# Their cases differ in values and share a few calls, so they are cheap and all are kept.
_OF_VALUES = ("plain", "samples", "special values", "ties and zeros", "magnitudes")
# Here a compiler chooses between lowerings, so these get two turns for each of the others'.
_WEIGHTY = ("attributes", "call forms", "modes")


def signature(case: Case) -> Hashable:
    """All of a case but its tensors' values. It holds text, which tells -0.0 from 0.0 and 1 from True."""
    tensors = [(key, array.shape, array.dtype.name) for key, array in (*case.inputs.items(), *case.upstream.items())]
    numbers = [(key, case.inputs[key].item()) for key in case.scalars]
    forms = case.shared, case.inplace, case.wrt, case.modes, case.rows, case.extra
    return (
        case.op,
        case.check,
        repr((tensors, numbers, sorted(case.attrs.items()), sorted(case.layouts.items()))),
        forms,
    )


def within(most: int, by_stratum: Mapping[str, Sequence[Case]], chance: random.Random) -> list[Case]:
    """The cases of at most so many signatures, in order. The strata take turns, and each seed picks others."""
    signatures = {name: [signature(case) for case in cases] for name, cases in by_stratum.items()}
    kept = {one for name in _OF_VALUES for one in signatures.get(name, ())}
    queues = []
    for name, stratum in signatures.items():
        fresh = [one for one in dict.fromkeys(stratum) if one not in kept]
        chance.shuffle(fresh)
        queues += [fresh[::2], fresh[1::2]] if name in _WEIGHTY else [fresh]
    for one in filter(None, itertools.chain.from_iterable(itertools.zip_longest(*queues))):
        if len(kept) < most:
            kept.add(one)
    pairs = (zip(cases, signatures[name], strict=True) for name, cases in by_stratum.items())
    return [case for case, one in itertools.chain.from_iterable(pairs) if one in kept]
