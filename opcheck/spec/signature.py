"""Signatures in the dialect of Paddle's op YAML: `(Tensor x, int axis = -1)` and `Tensor(out)`."""

import ast
import keyword
import math
import operator
import re
import struct
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from opcheck.core.errors import unknown
from opcheck.spec.records import Attr, AttrKind, Input

TENSOR_TYPES = ("Tensor", "Tensor[]")
_TYPES_BY_KIND: dict[AttrKind, tuple[str, ...]] = {
    "bool": ("bool",),
    "int": ("int", "long", "int32_t", "int64_t", "size_t", "Scalar(int)", "Scalar(int64_t)"),
    "float": ("float", "Scalar(float)"),
    "scalar": ("double", "Scalar", "Scalar(double)"),
    "str": ("str", "str[]", "DataType", "DataLayout", "Place"),  # a str[] is its members, with commas between
    "ints": ("bool[]", "int[]", "int64_t[]", "IntArray"),
    "floats": ("float[]", "double[]", "Scalar[]"),
}
ATTR_KINDS = {name: kind for kind, names in _TYPES_BY_KIND.items() for name in names}
_ARGUMENT = re.compile(r"(?P<type>\w+(?:\(\w+\))?(?:\[\])?)\s+(?P<name>[A-Za-z_]\w*)(?:\s*=\s*(?P<default>.+))?")
_OUTPUT = re.compile(r"(?P<type>Tensor(?:\[\])?)\s*(?:\(\s*(?P<name>[A-Za-z_]\w*)(?:@\w+)?\s*\))?\s*(?:\{.*\})?")
_PUNCTUATION = re.compile(r'"(?:[^"\\]|\\.)*"|[,()\[\]{}]')
_NUMBER_SUFFIX = re.compile(r"(?<=[\d.])(?:[fF]|[uU]?[lL]{1,2}|[uU])\b")
_CONSTANTS = {
    "true": 1,
    "false": 0,
    "INT_MAX": 2**31 - 1,
    "INT_MIN": -(2**31),
    "INT32_MAX": 2**31 - 1,
    "INT32_MIN": -(2**31),
    "INT64_MAX": 2**63 - 1,
    "INT64_MIN": -(2**63),
    "FLT_MAX": 3.4028234663852886e38,
    "INFINITY": math.inf,
}


class Argument(NamedTuple):
    """An argument or an output as it is written, whether or not it makes sense."""

    type: str
    name: str
    default: str | None = None

    @property
    def is_tensor(self) -> bool:
        return self.type in TENSOR_TYPES

    def __str__(self) -> str:
        return f"{self.type} {self.name}" + ("" if self.default is None else f" = {self.default}")

    def as_attr(self) -> Attr:
        """Raises ValueError if the type or the default cannot be read."""
        if not (kind := ATTR_KINDS.get(self.type)):
            raise ValueError(unknown("type", self.type, [*TENSOR_TYPES, *ATTR_KINDS]))
        value = None if self.default is None else parse_default(self.default, self.type)
        return Attr(self.name, kind, required=self.default is None, default=value, type_name=self.type)


@cache  # a registry repeats a few thousand arguments several times each
def read_argument(text: str) -> Argument:
    if not (match := _ARGUMENT.fullmatch(text)):
        raise ValueError(f"cannot read the argument '{text}'; write its type and then its name")
    return Argument(*match.group("type", "name", "default"))


def read_arguments(text: str) -> list[Argument]:
    """Only the syntax is checked. Raises ValueError with the cause."""
    text = " ".join(text.split())
    if not (text.startswith("(") and text.endswith(")")):
        raise ValueError("args must be in parentheses, as in (Tensor x, int axis = -1)")
    return [read_argument(part) for part in split_commas(text[1:-1])]


def read_outputs(text: str) -> list[Argument]:
    outputs = []
    for part in split_commas(" ".join(text.split())) or [text]:
        if not (match := _OUTPUT.fullmatch(part)):
            raise ValueError(f"cannot read the output '{part}'; write it as Tensor(out)")
        outputs.append(Argument(match["type"], match["name"] or "out"))
    return outputs


def parse_args(text: str) -> tuple[list[Input], list[Attr]]:
    """Raises ValueError with the cause."""
    inputs: list[Input] = []
    attrs: list[Attr] = []
    for argument in read_arguments(text):
        name = argument.name
        if keyword.iskeyword(name):
            raise ValueError(f"'{name}' is a Python keyword, so no kernel could name it")
        if name in [tensor.name for tensor in inputs] + [attr.name for attr in attrs]:
            raise ValueError(f"two arguments are named '{name}'")
        if not argument.is_tensor:
            attrs.append(argument.as_attr())
        elif attrs:
            raise ValueError(f"the tensor '{name}' must come before the attributes")
        elif argument.default is not None:
            raise ValueError(f"a tensor has no default; list '{name}' under `optional`")
        else:
            inputs.append(Input(name, is_list=argument.type.endswith("[]")))
    return inputs, attrs


def parse_outputs(text: str) -> dict[str, bool]:
    """For each output's name, whether it is a list of tensors."""
    outputs: dict[str, bool] = {}
    for output in read_outputs(text):
        if output.name in outputs:
            raise ValueError(f"two outputs are named '{output.name}'")
        outputs[output.name] = output.type.endswith("[]")
    return outputs


@cache
def parse_default(text: str, type_name: str) -> Any:
    """The value of a default, which is C++ text, for an attribute of one of Paddle's types."""
    if type_name == "str[]":
        return ",".join(parse_value(member, "str") for member in _members(text))
    if type_name == "Place" and text == "{}":
        return "undefined"
    if type_name in ("DataType", "DataLayout", "Place") and not _enumerator(text, type_name):
        example = {"DataType": "DataType::FLOAT32", "DataLayout": "DataLayout::NCHW", "Place": "CPUPlace()"}
        raise ValueError(f"'{text}' is not a {type_name}; write it as in {example[type_name]}")
    if type_name.startswith("Scalar"):
        text = text.strip('"')  # a Scalar can be made from the text of a number
    return parse_value(text, ATTR_KINDS[type_name])


def parse_value(text: str, kind: AttrKind) -> Any:
    """An attribute's value from its text, C++ suffixes, constants, arithmetic and braces included."""
    text = text.strip()
    try:
        if kind == "str":
            return _enumerator(text) or re.sub(r"^std::string\((.*)\)$", r"\1", text).strip("\"'")
        if kind == "bool":
            return {"true": True, "false": False}[text.lower()]
        if kind in ("ints", "floats"):
            return tuple(parse_value(member, "int" if kind == "ints" else "float") for member in _members(text))
        return as_kind(_number(text), kind)
    except (KeyError, ValueError, SyntaxError, TypeError, ArithmeticError, RecursionError, MemoryError):
        raise ValueError(f"'{text}' is not {_DESCRIPTIONS[kind]}") from None


def _enumerator(text: str, of_type: str = "") -> str | None:
    match = re.fullmatch(r"(?:\w+::)*(?:(DataType|DataLayout)::(\w+)|(\w*)Place\(\d*\))", text)
    if not match or of_type not in ("", match[1] or "Place"):
        return None
    if match[1] == "DataLayout" and match[2] != "UNDEFINED":
        return re.sub(r"^k(?=[A-Z])", "", match[2])
    return (match[2] or match[3] or "undefined").lower()


def _members(text: str) -> list[str]:
    text = re.sub(r"^std::vector<[\w:]+>\s*(\(\)$)?", "", text)
    return split_commas(text[1:-1]) if text[:1] + text[-1:] in ("{}", "[]", "") else [text]


def _number(text: str) -> Any:
    # 1f is a float, and C++ divides integers as integers.
    text = _NUMBER_SUFFIX.sub("", re.sub(r"(?<![\w.+-])(\d+)[fF]\b", r"\1.", text))
    try:
        return int(text) if re.fullmatch(r"[-+]?\d+", text) else float(text)
    except ValueError:
        return _computed(ast.parse(text, mode="eval").body)


_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: int(a / b) if isinstance(a + b, int) else a / b,
    ast.LShift: lambda a, b: a << (b if b < 64 else -1),  # undefined in C++, and so refused
}


def _computed(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() | float() as value):
            return value
        case ast.Name(id=name):
            return _CONSTANTS[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_computed(operand)
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATORS[type(op)](_computed(left), _computed(right))
    raise ValueError


_DESCRIPTIONS = {
    "bool": "true or false",
    "int": "an integer",
    "float": "a float32 number",
    "scalar": "a number",
    "str": "text",
    "ints": "a list of integers",
    "floats": "a list of numbers",
}


def as_kind(value: Any, kind: AttrKind) -> Any:
    """The value as kernel and reference both get it. Raises ValueError if it is of another kind."""
    is_integer = isinstance(value, int) and not isinstance(value, bool)
    match kind:
        case "bool" if value in (True, False):
            return bool(value)
        case "int" if is_integer:
            return value
        case "float" if is_integer or isinstance(value, float):
            if not 3.4028235e38 < abs(value) < float("inf"):
                return struct.unpack("f", struct.pack("f", value))[0]
        case "scalar" if isinstance(value, int | float | complex):
            return value
        case "str" if isinstance(value, str):
            return value
        case "ints" | "floats":
            members = value if isinstance(value, list | tuple) else [value]
            return tuple(as_kind(member, "int" if kind == "ints" else "float") for member in members)
    raise ValueError(f"{value!r} is not {_DESCRIPTIONS[kind]}")


def split_commas(text: str) -> list[str]:
    """The parts between the commas that no bracket or quote encloses."""
    if "," not in text:
        return [text.strip()] if text.strip() else []
    parts, depth, start = [], 0, 0
    for match in _PUNCTUATION.finditer(text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[0] == "," and depth == 0:
            parts.append(text[start : match.start()])
            start = match.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]
