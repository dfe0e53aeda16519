"""The kinds of value that a spec's keys have."""

from collections.abc import Collection
from functools import partial

from opcheck import dtypes
from opcheck.errors import unknown
from opcheck.spec.expression import LITERALS, Expression
from opcheck.spec.model import Attr
from opcheck.spec.signature import parse_value
from opcheck.spec.yaml_nodes import Node


def read_name(text: str) -> str:
    if not text.isidentifier():
        raise ValueError(f"'{text}' is not a name: use letters, digits and underscores")
    return text


def read_flag(node: Node | None) -> bool:
    return node is not None and bool(node.parsed(partial(parse_value, kind="bool")))


def read_dtypes(node: Node) -> tuple[str, ...]:
    def expand_all(text: str) -> list[str]:
        return [name for word in text.split(",") for name in dtypes.expand(word.strip())]

    if not (names := {name for item in node.items() for name in item.parsed(expand_all)}):
        raise node.error("name at least one dtype")
    return dtypes.in_order(names)


def read_expression(node: Node, names: Collection[str] | None, functions: Collection[str]) -> Expression:
    """With `names` None, any name is allowed: one that is not known is a length to be drawn."""
    source = f"[{', '.join(item.text() for item in node.items())}]" if node.is_sequence else node.text()
    expression = Expression(" ".join(source.split()), node.origin)
    try:
        expression.check_syntax()
    except ValueError as error:
        hint = "; inside [ ] or { }, quote what holds a comma" if source.count("(") > source.count(")") else ""
        raise node.error(f"{error}{hint}") from None
    for function in sorted(expression.functions - set(functions)):
        raise node.error(unknown("function", function, functions))
    if names is not None:
        for name in sorted(expression.names - set(names)):
            raise node.error(unknown("name", name, [*names, *LITERALS]))
    return expression


def read_value(attr: Attr, node: Node) -> object:
    if node.is_sequence and attr.kind in ("ints", "floats"):
        return sum((item.parsed(partial(parse_value, kind=attr.kind)) for item in node.items()), ())
    return node.parsed(partial(parse_value, kind=attr.kind))
