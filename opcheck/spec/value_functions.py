"""The functions of expressions in which a tensor's name stands for its values, or for its dtype."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import Array, cast


def _along(reduction: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """A reduction that keeps its dimensions, so that the result broadcasts against the tensor."""

    def apply(values: Any, axes: Any = ()) -> Any:
        return reduction(values, axis=None if axes == () else axes, keepdims=True, **options)

    return apply


def _on_floats(test: Callable[[Any], Any], of_integers: bool) -> Callable[[Any], Any]:
    return lambda values: np.full(np.shape(values), of_integers) if is_integer(values) else test(values)


def is_integer(values: Any) -> bool:
    return np.asarray(values).dtype.kind in "Oiub"


def ties(values: Array) -> Array:
    """Which elements have a value that occurs more than once."""
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(counts[group] > 1).reshape(values.shape)


def _lgamma(values: Any) -> Any:
    from scipy.special import gammaln

    return gammaln(np.asarray(values, np.float64))


def _rounded(values: Any, dtype: str) -> Array:
    return cast(values, dtypes.canonical(dtype)).astype(np.float64)


VALUE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs,
    "all": _along(np.all),
    "amax": _along(np.max, initial=-np.inf),
    "amin": _along(np.min, initial=np.inf),
    "any": _along(np.any),
    "exp": np.exp,
    "floor": np.floor,
    "imag": np.imag,
    "is_complex": np.iscomplexobj,
    "is_integer": is_integer,
    "isfinite": _on_floats(np.isfinite, of_integers=True),
    "isinf": _on_floats(np.isinf, of_integers=False),
    "isnan": _on_floats(np.isnan, of_integers=False),
    "lgamma": _lgamma,
    "log": np.log,
    "max": lambda *values: reduce(np.fmax, values),
    "mean": _along(np.mean),
    "min": lambda *values: reduce(np.fmin, values),
    "real": np.real,
    "rounded": _rounded,
    "sqrt": np.sqrt,
    "sum": _along(np.sum),
    "ties": ties,
}

REDUCTIONS = frozenset(("all", "amax", "amin", "any", "mean", "sum", "ties"))  # they are not elementwise

# The oracle supplies these for the dtype under test.
FORMAT_FUNCTIONS = ("representable",)
FORMAT_NAMES = ("bits", "data_eps", "eps", "largest", "narrowing", "order", "precision", "scalars", "smallest_normal")

DTYPE_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "complex": dtypes.complex_of,
    "is_complex": lambda name: name in dtypes.COMPLEX,
    "is_integer": lambda name: name not in dtypes.INEXACT,
    "real": dtypes.real_part,
}
