"""The ways in which a run, or a case, ends without a verdict."""

import re
from collections.abc import Iterable

_LONGEST_MESSAGE = 400


class UsageError(Exception):
    """A mistake in flags, a spec, a case file or a kernel file. Exit code 2."""


class InternalError(Exception):
    """A fault in opcheck or in a reference, never in the kernel under test. Exit code 3."""


class OutsideDomainError(Exception):
    """A reference that has no spec refuses some inputs. Nothing said that they were valid, so they are not judged."""


class TooCostlyError(OutsideDomainError):
    """Such a reference would take more time or memory than it is given."""


def one_line(text: str) -> str:
    """Short, and the same in every process."""
    text = re.sub(r"0x[0-9a-f]{6,}", "0x...", " ".join(text[:20_000].split()))
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + "..."


def nearest(word: str, valid: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in valid}
    matches = get_close_matches(word.lower(), by_lower_case, n=3, cutoff=cutoff)
    # difflib counts a wrong letter as two edits, and so prefers a longer name that has the right one somewhere.
    matches.sort(key=lambda one: not (len(one) == len(word) and sum(map(str.__ne__, one, word.lower())) <= 1))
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
