"""The two ways in which a run ends without a verdict."""

from collections.abc import Iterable


class UsageError(Exception):
    """A mistake in flags, a spec, a case file or a kernel file. Exit code 2."""


class InternalError(Exception):
    """A fault in opcheck or in a reference, never in the kernel under test. Exit code 3."""


def nearest(word: str, valid: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in valid}
    matches = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def unknown(what: str, word: str, valid: Iterable[str]) -> str:
    """A message about a word that is not valid, with the nearest one that is."""
    choices = sorted(set(valid))
    message = f"unknown {what} '{word}'"
    if match := nearest(word, choices):
        return f"{message}; did you mean '{match}'?"
    if 0 < len(choices) <= 16:
        return f"{message}; expected one of: {', '.join(choices)}"
    return message
