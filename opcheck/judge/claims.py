"""The lengths that an inference claims, in its own notation: their values, and their text."""

import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from opcheck.spec.expression import Expression, Scope
from opcheck.spec.rules import MISFITS
from opcheck.spec.shape_functions import UNKNOWN, broadcast_lengths

# Paddle's, torch's and JAX's spellings.
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Negative": operator.neg,
    **dict.fromkeys(("Div", "floordiv", "FloorDiv", "CleanDiv"), operator.floordiv),
    **dict.fromkeys(("Mod", "mod", "PythonMod"), operator.mod),
}
_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    **_ARITHMETIC,
    "Div": lambda top, bottom: math.trunc(top / bottom),  # as in C++
    "Broadcast": lambda *lengths: reduce(broadcast_lengths, lengths),
    "Max": max,
    "max": max,
    "Min": min,
    "min": min,
}


def claimed_number(length: int | str, symbols: Mapping[str, int]) -> int | None:
    """None for an unknown length, which includes a symbol that no input has."""
    if isinstance(length, int):
        return None if length == UNKNOWN else length
    expression = Expression(length)
    try:
        expression.check_syntax()
        return int(expression(Scope(_ON_NUMBERS, symbols)))
    except (*MISFITS, KeyError, TypeError, ValueError):
        return None


def claimed_text(length: int | str) -> str:
    if isinstance(length, int) or length.isidentifier():
        return str(length)
    # SymPy is slow to import, and only a finding needs it.
    from opcheck.spec.symbolic.inference import length_functions, read_length
    from opcheck.spec.symbolic.lengths import Facts
    from opcheck.spec.symbolic.notation import text

    facts = Facts()
    own = length_functions(facts)
    try:
        return text(read_length(length, facts, _ARITHMETIC | {"Max": own["max"], "Min": own["min"]}))
    except ValueError:
        return length
