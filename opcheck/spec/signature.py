"""Signatures in the dialect of Paddle's op YAML: `(Tensor x, int axis = -1)` and `Tensor(out)`."""

import keyword
import re
import struct
from typing import Any

from opcheck.errors import unknown
from opcheck.spec.model import Attr, AttrKind, Input

_ATTR_KINDS: dict[str, AttrKind] = {
    "bool": "bool",
    "int": "int",
    "int64_t": "int",
    "float": "float",
    "double": "scalar",
    "Scalar": "scalar",
    "Scalar(int)": "int",
    "Scalar(int64_t)": "int",
    "Scalar(float)": "float",
    "Scalar(double)": "scalar",
    "str": "str",
    "int[]": "ints",
    "int64_t[]": "ints",
    "IntArray": "ints",
    "float[]": "floats",
}
_ARGUMENT = re.compile(r"(?P<type>\w+(?:\(\w+\))?(?:\[\])?)\s+(?P<name>[A-Za-z_]\w*)(?:\s*=\s*(?P<default>.+))?")
_OUTPUT = re.compile(r"Tensor(?P<list>\[\])?\s*(?:\(\s*(?P<name>[A-Za-z_]\w*)\s*\))?\s*(?:\{.*\})?")


def parse_args(text: str) -> tuple[list[Input], list[Attr]]:
    """Raises ValueError with the cause."""
    text = " ".join(text.split())
    if not (text.startswith("(") and text.endswith(")")):
        raise ValueError("args must be in parentheses, as in (Tensor x, int axis = -1)")
    inputs: list[Input] = []
    attrs: list[Attr] = []
    for part in _split(text[1:-1]):
        match = _ARGUMENT.fullmatch(part)
        if not match:
            raise ValueError(f"cannot read the argument '{part}'; write its type and then its name")
        type_name, name, default = match.group("type", "name", "default")
        if keyword.iskeyword(name):
            raise ValueError(f"'{name}' is a Python keyword, so no kernel could name it")
        if name in [tensor.name for tensor in inputs] + [attr.name for attr in attrs]:
            raise ValueError(f"two arguments are named '{name}'")
        if type_name in ("Tensor", "Tensor[]"):
            if attrs:
                raise ValueError(f"the tensor '{name}' must come before the attributes")
            if default is not None:
                raise ValueError(f"a tensor has no default; list '{name}' under `optional`")
            inputs.append(Input(name, is_list=type_name.endswith("[]")))
        elif kind := _ATTR_KINDS.get(type_name):
            value = None if default is None else parse_value(default, kind)
            attrs.append(Attr(name, kind, required=default is None, default=value, type_name=type_name))
        else:
            raise ValueError(unknown("type", type_name, ["Tensor", "Tensor[]", *_ATTR_KINDS]))
    return inputs, attrs


def parse_outputs(text: str) -> dict[str, bool]:
    """For each output's name, whether it is a list of tensors."""
    outputs: dict[str, bool] = {}
    for part in _split(text) or [text]:
        match = _OUTPUT.fullmatch(part)
        if not match:
            raise ValueError(f"cannot read the output '{part}'; write it as Tensor(out)")
        name = match["name"] or "out"
        if name in outputs:
            raise ValueError(f"two outputs are named '{name}'")
        outputs[name] = bool(match["list"])
    return outputs


def parse_value(text: str, kind: AttrKind) -> Any:
    """An attribute's value from its text, C++ suffixes and braces included."""
    text = text.strip()
    try:
        if kind == "str":
            return text.strip("\"'")
        if kind == "bool":
            return {"true": True, "false": False}[text.lower()]
        if kind in ("ints", "floats"):
            members = _split(text[1:-1]) if text[:1] in "{[" else [text]
            return tuple(parse_value(member, "int" if kind == "ints" else "float") for member in members)
        if re.fullmatch(r"[-+]?\d+L*", text):
            return as_kind(int(text.rstrip("L")), kind)
        return as_kind(float(re.sub(r"(?<=[\d.])f$", "", text)), kind)
    except (KeyError, ValueError):
        raise ValueError(f"'{text}' is not {_DESCRIPTIONS[kind]}") from None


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


def _split(text: str) -> list[str]:
    """The parts between the commas that no bracket or quote encloses."""
    parts, depth, quoted = [""], 0, False
    for character in text:
        quoted ^= character == '"'
        if not quoted:
            depth += (character in "([{") - (character in ")]}")
        if character == "," and depth == 0 and not quoted:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]
