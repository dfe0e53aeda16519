"""Pairs a candidate's parameters with the reference's."""

from collections.abc import Callable
from typing import Any


def paired(reference: Any, candidate: Any) -> dict[str, str]:
    """For each of the reference's, the one of the same name, or value, or else the next of its shape.

    Each twin is given the reference's values, which it keeps where a case does not hold that parameter.
    """
    theirs, free = dict(reference.named_parameters()), dict(candidate.named_parameters())
    twins: dict[str, str] = {}
    choices: tuple[Callable[[str], Any], ...] = (
        lambda name: [name] * (name in free),
        lambda name: (other for other in free if _are_equal(theirs[name], free[other])),
        lambda name: free,
    )
    for options in choices:
        for name in [name for name in theirs if name not in twins]:
            if twin := next((other for other in options(name) if free[other].shape == theirs[name].shape), None):
                twins[name] = twin
                free.pop(twin).data.copy_(theirs[name].data)
    return twins


def _are_equal(one: Any, other: Any) -> bool:
    return bool(one.shape == other.shape and one.dtype == other.dtype and (one.float() == other.float().cpu()).all())
