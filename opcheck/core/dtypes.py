"""The names of dtypes and of their groups. Free of NumPy, so that it loads at once."""

from collections.abc import Iterable

from opcheck.core.errors import unknown

FLOAT8 = ("float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz")
E8M0 = "float8_e8m0fnu"  # the powers of two that scale MX blocks: it has no sign and no zero
LOW_FLOATS = (*FLOAT8, E8M0, "float4_e2m1fn")
LOW_INTEGERS = ("int4", "uint4")
LOW = LOW_FLOATS + LOW_INTEGERS  # storage formats, in which nothing is computed; an array has one value in each byte

# The kinds of number, which include the low-precision dtypes.
SIGNED = ("int8", "int16", "int32", "int64", "int4")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64", "uint4")
INTEGERS = SIGNED + UNSIGNED
HALVES = ("float16", "bfloat16")
FLOATS = (*HALVES, "float32", "float64", *LOW_FLOATS)
COMPLEX = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEX
NARROWED = {"int64": "int32", "uint64": "uint32", "float64": "float32", "complex128": "complex64"}


def usual(names: Iterable[str]) -> tuple[str, ...]:
    """Without the low-precision dtypes."""
    return tuple(name for name in names if name not in LOW)


ALL = usual(("bool", *INTEGERS, *INEXACT))  # the group `all`
KNOWN = ALL + LOW
DIFFERENTIABLE = usual(INEXACT)

GROUPS = {
    "signed": usual(SIGNED),
    "unsigned": usual(UNSIGNED),
    "int": usual(INTEGERS),
    "float": usual(FLOATS),
    "complex": COMPLEX,
    "all": ALL,
    "float8": FLOAT8,
    "4bit": ("float4_e2m1fn", *LOW_INTEGERS),
    "low_precision": LOW,
}

_OTHER_NAMES = {
    "half": "float16",
    "fp16": "float16",
    "bf16": "bfloat16",
    "fp32": "float32",
    "fp64": "float64",
    "double": "float64",
    "fp8": "float8_e4m3fn",
    "fp4": "float4_e2m1fn",
}


def canonical(word: str) -> str:
    """The dtype that a word names. Raises ValueError with the nearest valid name."""
    name = word.strip().lower()
    name = _OTHER_NAMES.get(name, name)
    if name not in KNOWN:
        raise ValueError(unknown("dtype", word, KNOWN))
    return name


def expand(word: str) -> tuple[str, ...]:
    """The dtypes that a dtype's or a group's name stands for."""
    if group := GROUPS.get(word.strip().lower()):
        return group
    try:
        return (canonical(word),)
    except ValueError:
        raise ValueError(unknown("dtype", word, [*KNOWN, *GROUPS])) from None


def in_order(names: set[str]) -> tuple[str, ...]:
    return tuple(name for name in KNOWN if name in names)


def real_part(name: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(name, name)


def complex_of(name: str) -> str:
    return "complex128" if name in ("float64", "complex128") else "complex64"
