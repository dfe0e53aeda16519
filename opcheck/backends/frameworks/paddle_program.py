"""Writes a program of one operator in Paddle's `ProgramDesc` format, which Paddle-Lite reads.

Only Paddle itself ships that protobuf schema, and it is a far larger package than the runtime under test. So the few
fields that are needed are written by number.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

DATA_TYPES = {"bool": 0, "int16": 1, "int32": 2, "int64": 3, "float16": 4, "float32": 5, "float64": 6}
DATA_TYPES |= {"uint8": 20, "int8": 21}
_TENSOR, _FEED, _FETCH = 7, 9, 10  # kinds of variable
# By an attribute's type, its number in `AttrType` and the field of `OpDesc.Attr` that holds the value.
_ATTRIBUTES = {
    "int": (0, 3),
    "float": (1, 4),
    "str": (2, 5),
    "int[]": (3, 6),
    "bool": (6, 10),
    "int64": (9, 13),
    "int64[]": (11, 15),
}


class Variable(NamedTuple):
    name: str
    dtype: str
    rank: int


class Attribute(NamedTuple):
    type_name: str
    value: Any


Slots = Mapping[str, Sequence[Variable]]


def program(op_type: str, inputs: Slots, outputs: Slots, attrs: Mapping[str, Attribute], fetched: int) -> bytes:
    """Feeds every input in order, and fetches the first `fetched` variables of the outputs."""
    fed, made = ([variable for each in slots.values() for variable in each] for slots in (inputs, outputs))
    feed, fetch = [Variable("feed", "", 0)], [Variable("fetch", "", 0)]
    operators = [
        *(_operator("feed", {"X": feed}, {"Out": [one]}, _column(place)) for place, one in enumerate(fed)),
        _operator(op_type, inputs, outputs, attrs),
        *(_operator("fetch", {"X": [one]}, {"Out": fetch}, _column(place)) for place, one in enumerate(made[:fetched])),
    ]
    variables = [
        _field(1, name) + _field(2, _field(1, kind)) + _field(3, True)
        for name, kind in (("feed", _FEED), ("fetch", _FETCH))
    ]
    variables += map(_tensor, (*fed, *made))
    block = _field(1, 0) + _field(2, -1) + _field(3, *variables) + _field(4, *operators)
    return _field(1, block)


def _column(place: int) -> dict[str, Attribute]:
    return {"col": Attribute("int", place)}


def _tensor(variable: Variable) -> bytes:
    described = _field(1, DATA_TYPES[variable.dtype]) + _field(2, *[-1] * variable.rank)
    return _field(1, variable.name) + _field(2, _field(1, _TENSOR) + _field(3, _field(1, described)))


def _operator(op_type: str, inputs: Slots, outputs: Slots, attrs: Mapping[str, Attribute]) -> bytes:
    def slots(given: Slots) -> list[bytes]:
        return [_field(1, slot) + _field(2, *(one.name for one in each)) for slot, each in given.items()]

    def attribute(name: str, type_name: str, value: Any) -> bytes:
        kind, number = _ATTRIBUTES[type_name]
        return _field(1, name) + _field(2, kind) + _field(number, *(value if type_name.endswith("[]") else [value]))

    attributes = (attribute(name, *one) for name, one in attrs.items())
    return _field(1, *slots(inputs)) + _field(2, *slots(outputs)) + _field(3, op_type) + _field(4, *attributes)


def _field(number: int, *values: int | float | str | bytes) -> bytes:
    """Protobuf's encoding, once for each value."""
    encoded = b""
    for value in values:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        elif isinstance(value, float):
            encoded += _varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _varint(value: int) -> bytes:
    value %= 2**64
    return bytes([value & 127 | 128]) + _varint(value >> 7) if value > 127 else bytes([value])
