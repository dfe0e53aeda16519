"""The names of dtypes and of their groups. Free of NumPy, so that it loads at once."""

from opcheck.errors import unknown

SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
INTEGERS = SIGNED + UNSIGNED
HALVES = ("float16", "bfloat16")
FLOATS = (*HALVES, "float32", "float64")
COMPLEX = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEX
ALL = ("bool", *INTEGERS, *INEXACT)

GROUPS = {
    "signed": SIGNED,
    "unsigned": UNSIGNED,
    "int": INTEGERS,
    "float": FLOATS,
    "complex": COMPLEX,
    "all": ALL,
}

_OTHER_NAMES = {
    "half": "float16",
    "fp16": "float16",
    "bf16": "bfloat16",
    "fp32": "float32",
    "fp64": "float64",
    "double": "float64",
}


def canonical(word: str) -> str:
    """The dtype that a word names. Raises ValueError with the nearest valid name."""
    name = word.strip().lower()
    name = _OTHER_NAMES.get(name, name)
    if name not in ALL:
        raise ValueError(unknown("dtype", word, ALL))
    return name


def expand(word: str) -> tuple[str, ...]:
    """The dtypes that a dtype's or a group's name stands for."""
    if group := GROUPS.get(word.strip().lower()):
        return group
    try:
        return (canonical(word),)
    except ValueError:
        raise ValueError(unknown("dtype", word, [*ALL, *GROUPS])) from None


def in_order(names: set[str]) -> tuple[str, ...]:
    return tuple(name for name in ALL if name in names)


def real_part(name: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(name, name)


def complex_of(name: str) -> str:
    return "complex128" if name in ("float64", "complex128") else "complex64"
