"""The limit that a kernel could declare, so that it is never given the inputs of a finding."""

from collections.abc import Callable
from typing import Any

from opcheck.core import dtypes
from opcheck.core.arrays import float_format
from opcheck.core.results import Finding

# By the test that it rules out, from the test's value. Those that give up least come first.
_DECLARATIONS: dict[str, Callable[[Any], str]] = {
    "empty": lambda _: "min_length=1",
    "nan": lambda _: "finite=True",
    "infinite": lambda _: "finite=True",
    "0-d": lambda _: "ranks=[1, 2, 3, 4, 5]",
    "layout": lambda _: "contiguous=True",
    "broadcast": lambda _: "broadcast=False",
    "rank": lambda rank: f"ranks={list(range(min(rank, 9)))}",
    "above": lambda exponent: f"range=(-2**{exponent}, 2**{exponent})",
    "negative": lambda _: "range=(0, None)",
    "ragged": lambda block: f"multiple_of={block}",
    "small": lambda length: f"min_length={length}",
}
_WITH_A_NUMBER = ("rank", "above", "ragged", "small")


def declaration_for(finding: Finding, dtype: str | None) -> str | None:
    """As the argument of `@opcheck.kernel`. All tests of a condition must hold, so ruling out one is enough."""
    values = {str(test.get("test")): test.get("value") for test in finding.predicate}
    for name, declare in _DECLARATIONS.items():
        if name in values and (name not in _WITH_A_NUMBER or type(values[name]) is int):
            return declare(values[name])
    zeros = [test["of"][0] for test in finding.predicate if test.get("test") == "zero" and test.get("of")]
    if zeros and dtype in dtypes.INTEGERS and finding.kind in ("crash", "raises"):  # as a division by zero ends
        return f'nonzero="{zeros[-1]}"'
    if dtype in dtypes.INEXACT and type(exponent := values.get("below")) is int:
        is_subnormal = exponent < 0 and 2.0**exponent <= float_format(dtype).smallest_normal and dtype != "float16"
        return 'conventions="flush-subnormals"' if is_subnormal else None
    return None
