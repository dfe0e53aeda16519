"""The words of `opcheck shape`: `x=N,3` for a tensor, `axis=0` for an attribute."""

import ast
from collections.abc import Sequence
from typing import Any

from opcheck.core.errors import UsageError, unknown
from opcheck.spec.model import Spec, base_name
from opcheck.spec.shape_functions import UNKNOWN, Declared
from opcheck.spec.signature import parse_value
from opcheck.spec.symbolic.inference import read_length
from opcheck.spec.symbolic.lengths import Facts


def read_arguments(spec: Spec, words: Sequence[str]) -> tuple[dict[str, Declared], dict[str, Any]]:
    """A `Tensor[]` is given once for each member."""
    shapes: dict[str, Declared] = {}
    attrs: dict[str, Any] = {}
    for word in words:
        given, equals, value = (part.strip() for part in word.partition("="))
        if not equals:
            example = f"{spec.inputs[0].name}=N,3" if spec.inputs else f"{spec.attrs[0].name}=3"
            raise UsageError(f"write '{word}' as NAME=VALUE, without spaces: {example}")
        name = spec.current_name(given, spec.arguments)
        if name in shapes or name in attrs:
            raise UsageError(f"'{name}' is given twice")
        try:
            if tensor := spec.inputs_by_name.get(name):
                members = sum(base_name(key) == name for key in shapes)
                shapes[f"{name}.{members}" if tensor.is_list else name] = _shape(value)
            elif attr := spec.attrs_by_name.get(name):
                is_list = attr.kind in ("ints", "floats")
                attrs[name] = parse_value(f"[{value.strip('[]{}()')}]" if is_list else value, attr.kind)
            elif name not in spec.extra_defaults:
                raise UsageError(f"{unknown('argument', name, spec.arguments)} ({spec.op} is {spec.prototype.text})")
        except ValueError as error:
            raise UsageError(f"{word}: {error}") from None
    for tensor in spec.inputs:
        if not tensor.optional and tensor.name not in map(base_name, shapes):
            raise UsageError(f"give the shape of {tensor.name}, as in {tensor.name}=N,3 or {tensor.name}=[] for 0-d")
    return shapes, attrs


def _shape(value: str) -> Declared:
    try:
        tree = ast.parse(value.replace("?", "-1") or "[]", mode="eval").body
    except SyntaxError:
        raise ValueError("write a shape as lengths with commas between, such as 2,N,-1") from None
    shape: list[int | str] = []
    for source in map(ast.unparse, tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree]):
        length = read_length("-1" if source == "None" else source, Facts())
        if length != UNKNOWN and length.is_negative:
            raise ValueError(f"{source} is negative; an unknown length is -1")
        shape.append(UNKNOWN if length == UNKNOWN else source)
    return tuple(shape)
