"""The Array API dialect, and what the standard says of dtypes. Imports no namespace."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from opcheck.backends.frameworks.dialect import Dialect
from opcheck.backends.frameworks.framework import Function, promotion_table
from opcheck.core import dtypes
from opcheck.spec.patterns import Pattern
from opcheck.spec.records import Prototype

_REAL_FLOATS = ("float32", "float64")
_FLOATING = (*_REAL_FLOATS, *dtypes.COMPLEX)
_REAL = (*dtypes.INTEGERS, *_REAL_FLOATS)
_NUMERIC = (*dtypes.INTEGERS, *_FLOATING)
STANDARD_DTYPES = ("bool", *_NUMERIC)
_FUNCTIONS_BY_DTYPES = {
    ("bool",): "logical_and logical_not logical_or logical_xor",
    ("bool", *dtypes.INTEGERS): "bitwise_and bitwise_invert bitwise_or bitwise_xor",
    _REAL_FLOATS: "atan2 copysign hypot logaddexp nextafter signbit std var fft.rfftn fft.fftfreq fft.rfftfreq",
    dtypes.COMPLEX: "fft.fftn fft.ifftn fft.irfftn imag",
    _FLOATING: "acos acosh asin asinh atan atanh cos cosh divide exp expm1 log log10 log1p log2 mean reciprocal sin "
    "sinh sqrt tan tanh linalg.vector_norm "
    "fft.fftshift fft.ifftshift",
    _REAL: "argmax argmin argsort ceil clip floor floor_divide greater greater_equal less less_equal max maximum min "
    "minimum remainder searchsorted sort trunc",
    _NUMERIC: "abs add conj cumulative_prod cumulative_sum isfinite isinf isnan matmul multiply negative pow prod real "
    "round sign square subtract sum meshgrid",
}
_REQUIRED = {name: each for each, names in _FUNCTIONS_BY_DTYPES.items() for name in names.split()}
# With these values a keyword asks for nothing that the default lacks, so a namespace without it can take the call.
_IDLE_KEYWORDS = {"descending": (False,), "stable": (False, True)}
_LACKS_ARGUMENT = re.compile("unexpected keyword argument|incompatible function arguments")


def required_dtypes(function: str, attributes: Collection[Any] = ()) -> tuple[str, ...]:
    """Those that the standard has the function take. For any other, a namespace may do as it likes."""
    if function == "astype" and any(value in _REAL for value in attributes):
        return ("bool", *_REAL)  # a cast may not drop an imaginary part
    return _REQUIRED.get(function, STANDARD_DTYPES)


def output_dtypes(integral: str, indexing: str) -> dict[str, dict[tuple[str, str], str]]:
    """By function, given a namespace's default dtypes for integers and for indices."""
    widened = {
        ("out", one): np.promote_types(one, "u" * (one in dtypes.UNSIGNED) + integral).name
        for one in ("bool", *dtypes.GROUPS["int"])
    }
    indices = {("out", one): indexing for one in dtypes.ALL}
    return {
        **dict.fromkeys(("sum", "prod", "cumulative_sum", "cumulative_prod"), widened),
        **dict.fromkeys(("argmax", "argmin", "argsort", "searchsorted", "nonzero", "count_nonzero"), indices),
        "unique_all": {(name, one): indexing for name in ("indices", "inverse", "counts") for one in dtypes.ALL},
    }


def promotions(available: Mapping[str, Any]) -> dict[tuple[str, str], str]:
    """The standard's table. It is silent on an integer with a float."""

    def promote(one: str, other: str) -> str | None:
        if not {one, other} <= set(dtypes.INTEGERS) and not {one, other} <= set(_FLOATING):
            return None
        result = np.promote_types(one, other).name
        return result if {one, other, result} <= available.keys() else None

    return promotion_table(promote)


class ArrayApi(Dialect):
    def __init__(self, namespace: Any, data_types: Mapping[str, Any], device: Any = None) -> None:
        """`device` is given unless it is the namespace's default."""
        super().__init__("array_api", namespace)
        self._data_types, self._device = data_types, device

    def accepts(self, target: Any, keyword: str) -> bool:
        return True  # leaving one of the standard's keywords out could change the call's meaning

    def data_type(self, name: str) -> Any:
        if name not in self._data_types:
            raise NotImplementedError(f"the namespace has no {name}")
        return self._data_types[name]

    def caller(self, target: Any, pattern: Pattern, prototype: Prototype) -> Function:
        def call(*arguments: Any, **named: Any) -> Any:
            named |= {"device": self._device} if self._device is not None and not prototype.inputs else {}
            needed = {key: value for key, value in named.items() if value not in _IDLE_KEYWORDS.get(key, ())}
            for keywords in (named, needed):
                try:
                    return target(*arguments, **keywords)
                except TypeError as error:
                    if not _LACKS_ARGUMENT.search(str(error)):
                        raise
            raise NotImplementedError(f"{pattern.names[0]} does not take these arguments")

        return call
