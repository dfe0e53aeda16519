"""mpmath's own functions, for a spec that says `precise: mpmath.NAME`."""

from collections.abc import Callable
from typing import Any

import mpmath


def __getattr__(name: str) -> Callable[..., Any]:
    if name.startswith("_"):
        raise AttributeError(name)
    function = getattr(mpmath, name)

    def within_the_domain(*inputs: Any) -> Any:
        """None, which leaves the reference in force, at a pole and where real inputs have a complex result."""
        try:
            value = function(*inputs)
        except (ValueError, ArithmeticError, mpmath.libmp.NoConvergence):
            return None
        turns_complex = isinstance(value, mpmath.mpc) and not any(isinstance(one, mpmath.mpc) for one in inputs)
        return None if turns_complex or not mpmath.isfinite(value) else value

    return within_the_domain
