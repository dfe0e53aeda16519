"""The kinds of value that a spec's keys have."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from opcheck.core import dtypes
from opcheck.core.errors import unknown
from opcheck.spec.expression import LITERALS, Expression, FunctionRule, Helper
from opcheck.spec.function_names import parameters, takes_any_keyword
from opcheck.spec.records import Attr, Function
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


def read_function_rule(
    node: Node, function: Function, names: Collection[str], arguments: Collection[str] = ()
) -> FunctionRule:
    """The function is passed those of the `names` that are its parameters. Any other parameter needs a default.

    A `**` parameter gets the rest of the op's `arguments`.
    """
    if (has_default := parameters(function)) is None:
        raise node.error(f"{function.label} must be defined by `def`, so that its parameters can be read")
    for name in has_default:
        if name not in names and not has_default[name]:
            raise node.error(f"{function.label} has an {unknown('parameter', name, names)}")
    given = tuple(name for name in has_default if name in names)
    if takes_any_keyword(function):
        given += tuple(name for name in arguments if name not in given)
    return FunctionRule(function.label, node.origin, function=Helper(function.path, function.name), parameters=given)


def read_value(attr: Attr, node: Node) -> object:
    if node.is_sequence and attr.kind in ("ints", "floats"):
        return sum((item.parsed(partial(parse_value, kind=attr.kind)) for item in node.items()), ())
    return node.parsed(partial(parse_value, kind=attr.kind))


def read_choices_by_dtype(attr: Attr, node: Node, checked: Collection[str]) -> Attr:
    """`{float: [1, 0.5], int: [1, 2]}`. A later entry wins for a dtype that two of them name."""
    by_dtype: dict[str, tuple[object, ...]] = {}
    for names, listed in node.mapping().items():
        values = tuple(read_value(attr, item) for item in listed.items())
        by_dtype |= dict.fromkeys(read_dtypes(listed.with_text(names)), values)
    if lacking := [name for name in checked if not by_dtype.get(name)]:
        raise node.error(f"no value of {attr.name} is listed for {', '.join(lacking)}")
    choices = tuple(dict.fromkeys(value for values in by_dtype.values() for value in values))
    return replace(attr, choices=choices, choices_by_dtype=tuple(by_dtype.items()))
