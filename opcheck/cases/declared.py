"""What a shape case tells an inference of each input: for every length its number, a symbol, or nothing."""

import itertools
from collections.abc import Iterator, Mapping

from opcheck.spec.shape_functions import UNKNOWN, Declared, Shape

_LETTERS = "NMKLPQRSTUVW"


def fresh_symbols(declared: Mapping[str, Declared]) -> Iterator[str]:
    taken = {length for shape in declared.values() for length in shape}
    names = itertools.chain(_LETTERS, (f"N{number}" for number in itertools.count(1)))
    return (name for name in names if name not in taken)


def is_constant(declared: Mapping[str, Declared]) -> bool:
    return all(isinstance(length, int) and length >= 0 for shape in declared.values() for length in shape)


def without_symbols(shape: Declared) -> Shape:
    return tuple(UNKNOWN if isinstance(length, str) else length for length in shape)


def with_symbols(declared: Mapping[str, Declared]) -> dict[str, Declared]:
    """For an inference that names its lengths: each unknown one gets a symbol of its own."""
    names = fresh_symbols(declared)
    return {key: tuple(next(names) if n == UNKNOWN else n for n in shape) for key, shape in declared.items()}


def symbol_values(declared: Mapping[str, Declared], shapes: Mapping[str, Shape]) -> dict[str, int]:
    pairs = (pair for key, shape in with_symbols(declared).items() for pair in zip(shape, shapes[key], strict=True))
    return {name: length for name, length in pairs if isinstance(name, str)}


def conformed(declared: Mapping[str, Declared], shapes: Mapping[str, Shape]) -> dict[str, Declared]:
    """The declarations, adjusted to new shapes. Lengths that were hidden stay hidden."""
    names, values = fresh_symbols(declared), dict[str, int]()

    def fitted(told: int | str, length: int) -> int | str:
        if isinstance(told, str):
            return told if values.setdefault(told, length) == length else next(names)
        return UNKNOWN if told == UNKNOWN else length

    result = {}
    for key, shape in shapes.items() if declared else ():
        old = declared.get(key, shape)
        if len(old) != len(shape):
            hidden = [told for told in old if told == UNKNOWN or isinstance(told, str)]
            old = tuple(hidden[axis % len(hidden)] for axis in range(len(shape))) if hidden else shape
        result[key] = tuple(map(fitted, old, shape))
    return result
