"""`@opcheck.kernel(...)` and the same keys in a config: what a kernel is, takes and does. Free of NumPy."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

from opcheck.core import dtypes
from opcheck.core.errors import unknown

F = TypeVar("F", bound=Callable[..., Any])
FLUSH_SUBNORMALS = "flush-subnormals"  # subnormal inputs may be read as zero, and subnormal results returned as zero
TF32 = "tf32"  # float32 operands may be cut to 11 significant bits
NARROW_TO_32_BITS = "narrow-to-32-bits"  # 64-bit tensors may be computed in 32 bits
# These hold for any op; the others are named by an op's spec.
ARITHMETIC_CONVENTIONS = (FLUSH_SUBNORMALS, TF32, NARROW_TO_32_BITS)
# One declaration may serve many ops, so these are accepted for an op that does not have them.
BUNDLED_CONVENTIONS = (
    *("c-fmod", "empty-mean-is-zero", "finite-default-bounds", "round-half-away", "truncating-divide"),
    *("floor-of-quotient", "unshared-ties", "widened-bfloat16"),
)
EVERY_OP = "*"  # in place of a kernel's name, for what a runtime declares of itself


class DescribedKernel:
    """Wraps the kernel, which may be a builtin or be shared with other code, and is otherwise just like it."""

    def __init__(self, function: Callable[..., Any], keys: dict[str, Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self.opcheck_kernel, self.opcheck_keys = function, keys

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.opcheck_kernel(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "opcheck_kernel"), name)


def kernel(function: Any = None, /, **keys: Any) -> Callable[[F], F]:
    """Describes the kernel that it decorates. docs/kernels.md lists the keys."""
    checked = checked_keys(keys | ({"op": function} if isinstance(function, str) else {}))

    def describe(described: F) -> F:
        inner, earlier = undescribed(described)
        return cast(F, DescribedKernel(inner, earlier | checked))

    return describe(function) if callable(function) else describe


def undescribed(member: Any) -> tuple[Any, dict[str, Any]]:
    return (member.opcheck_kernel, member.opcheck_keys) if isinstance(member, DescribedKernel) else (member, {})


def checked_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The keys as plain JSON data. Raises ValueError with the cause."""
    checked = {}
    for key, value in keys.items():
        if key not in _READERS:
            raise ValueError(unknown("key", key, _READERS))
        try:
            checked[key] = _READERS[key](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    return checked


def _listed(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [word.strip() for word in value.split(",")]
    return list(value) if isinstance(value, list | tuple | set | frozenset | range) else [value]


def _flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, not {value!r}")
    return value


def _whole(value: Any, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise ValueError(f"expected a whole number from {least} up, not {value!r}")
    return value


def _name(value: Any) -> str:
    if not isinstance(value, str) or not value.isidentifier():
        raise ValueError(f"expected a name, not {value!r}")
    return value


def _names(value: Any) -> list[str]:
    return sorted(map(_name, _listed(value)))


def _dtype_word(value: Any) -> str:
    """Also of NumPy's and the frameworks' own dtypes."""
    word = getattr(value, "__name__", None) or str(value).rpartition(".")[2]
    return {"float": "float64", "int": "int64"}.get(word, word) if isinstance(value, type) else word


def _dtypes(value: Any) -> list[str]:
    if not (names := {name for one in _listed(value) for name in dtypes.expand(_dtype_word(one))}):
        raise ValueError("name at least one dtype")
    return list(dtypes.in_order(names))


def _accumulator(value: Any) -> str:
    if (name := dtypes.canonical(_dtype_word(value))) not in dtypes.GROUPS["float"]:
        raise ValueError(f"expected one of {', '.join(dtypes.GROUPS['float'])}, not {name}")
    return name


def _ranks(value: Any) -> list[int]:
    if not (ranks := sorted(set(map(_whole, _listed(value))))):
        raise ValueError("name at least one rank")
    return ranks


def _range(value: Any) -> list[float | None]:
    """An end that is infinite or None is open."""
    ends = _listed(value)
    if len(ends) != 2 or not all(end is None or (isinstance(end, int | float) and end == end) for end in ends):
        raise ValueError(f"expected [lowest, highest], not {value!r}")
    if None not in ends and ends[0] > ends[1]:
        raise ValueError(f"{ends[0]} is above {ends[1]}")
    return [None if end is None or math.isinf(end) else end for end in ends]


def _conventions(value: Any) -> list[str]:
    """A spec may name its own, so the names are checked once the op is known."""
    for word in (word for word in _listed(value) if not isinstance(word, str) or not word):
        raise ValueError(f"expected the name of a convention, not {word!r}")
    return sorted({word.lower() for word in _listed(value)})


def _axis(value: Any) -> str:
    if not str(value).removeprefix("-").isdigit():
        raise ValueError(f"expected an axis, such as -1, not {value!r}")
    return str(value)


def _also_by(read_key: Callable[[Any], str], read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: {read_key(k): read(v) for k, v in value.items()} if isinstance(value, Mapping) else read(value)


_READERS: dict[str, Callable[[Any], Any]] = {
    "op": _name,
    "dtypes": _also_by(_name, _dtypes),
    "contiguous": lambda value: value if isinstance(value, bool) else _names(value),
    "ranks": _also_by(_name, _ranks),
    "broadcast": _flag,
    "finite": _flag,
    "nonzero": _names,
    "range": _also_by(_name, _range),
    "min_length": _also_by(_axis, _whole),
    "max_length": _also_by(_axis, functools.partial(_whole, least=1)),
    "multiple_of": _also_by(_axis, functools.partial(_whole, least=1)),
    "few_shapes": _flag,
    "strided_out": _flag,
    "overwrites": _names,
    "validates": _flag,
    "conventions": _conventions,
    "accumulator": _accumulator,
}
