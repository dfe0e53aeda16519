"""One line under `calls`: `NAME(ARGUMENTS) -> OUTPUTS if CONDITION`. docs/calls.md describes the language."""

import ast
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from opcheck.core.errors import unknown
from opcheck.spec.expression import LITERALS, Expression, Scope
from opcheck.spec.records import Prototype

_HEAD = re.compile(r"(?!via )([\w.]+(?: \| [\w.]+)*)?(?: via ([\w.]+))?|via ([\w.]+)")
_TAIL = re.compile(r"(?:in place ?)?(?:-> (\w+(?:, ?\w+)*))? ?(?:if (.+))?")
NO_PATTERN = "the spec's `calls` for"  # how a backend starts to say that no pattern takes a call
_FORM = "NAME(ARGUMENTS) -> OUTPUTS if CONDITION, where all but the name may be left out"


def _from_front(axis: Any, tensor: Any) -> Any:
    """An axis that is out of range stays as it is, for the framework to refuse."""
    if isinstance(axis, tuple):
        return tuple(_from_front(one, tensor) for one in axis)
    return axis + len(tensor.shape) if -len(tensor.shape) <= axis < 0 else axis


# These stand for their first argument, so reading a call looks through them.
WRAPPERS: dict[str, Callable[..., Any]] = {
    "number": lambda value: value,
    "int64": lambda index: index,  # a dialect that converts indices replaces this
    "detached": lambda tensor: tensor,  # a dialect with autograd replaces this
    "contiguous": lambda tensor: tensor,  # a dialect with strides replaces this
    "float": float,
    "from_front": _from_front,
}
FUNCTIONS: dict[str, Callable[..., Any]] = WRAPPERS | {
    "shape": lambda tensor: tuple(tensor.shape),
    "rank": lambda tensor: len(tensor.shape),
    "all_axes": lambda tensor: tuple(range(len(tensor.shape))),
    "numel": math.prod,
    "len": len,
    "int": int,
    "index": lambda value, choices: choices.index(value),
    "ignored": lambda value: value,
}


@dataclass(frozen=True)
class Pattern:
    text: str
    origin: str
    names: tuple[str, ...]  # of the dialect's functions or nodes; several only for a computed call
    function: str | None = None  # the Python function that makes a computed call
    args: tuple[Expression, ...] = ()
    kwargs: Mapping[str, Expression] = field(default_factory=dict)
    spreads_last: bool = False  # as in `Concat(*x)`
    outputs: tuple[str, ...] = ()  # what each result is, with `_` for one that the op does not have
    condition: Expression | None = None
    is_implied: bool = False  # it is the in-place form of a pattern that the spec wrote
    is_said_in_place: bool = False  # for a call that overwrites inputs though its name does not say so

    @cached_property
    def is_in_place(self) -> bool:
        names = self.names or (self.function or "",)
        return self.is_said_in_place or any(re.search(r"[^_]_(\.|$)", name) for name in names)

    @property
    def terms(self) -> list[Expression]:
        return [*self.args, *self.kwargs.values(), *filter(None, [self.condition])]

    @cached_property
    def mentioned(self) -> frozenset[str]:
        """The op's arguments that this call can carry."""
        return frozenset(name for term in self.terms for name in term.names)

    @cached_property
    def numbers(self) -> frozenset[str]:
        """The inputs that it takes as Python numbers."""
        return frozenset(re.findall(r"\bnumber\((\w+)\)", self.text))

    def holds(self, scope: Scope) -> bool:
        return self.condition is None or bool(self.condition(scope))

    def fits(self, changed: set[str], numbers: set[str], scope: Scope) -> bool:
        """Whether it can make a call that sets the `changed` arguments, and whose `numbers` are Python's."""
        return changed <= self.mentioned and self.numbers <= numbers and self.holds(scope)

    def arguments(self, scope: Scope) -> tuple[list[Any], dict[str, Any]]:
        args = [term(scope) for term in self.args]
        if self.spreads_last:
            args += args.pop()
        return args, {keyword: term(scope) for keyword, term in self.kwargs.items()}


def scope_of(unset: Mapping[str, Any], given: Mapping[str, Any], functions: Mapping[str, Any] = FUNCTIONS) -> Scope:
    """`unset` has the value of each argument that a call leaves out."""
    return Scope({**functions, "given": lambda name, value: value if name in given else None}, {**unset, **given})


def unset_arguments(prototype: Prototype) -> dict[str, Any]:
    optional = [tensor.name for tensor in prototype.inputs if tensor.optional]
    return dict.fromkeys(optional) | {attr.name: attr.default for attr in prototype.attrs if not attr.required}


def changed_arguments(unset: Mapping[str, Any], given: Mapping[str, Any]) -> set[str]:
    return {name for name, value in given.items() if unset.get(name) is None or value != unset[name]}


def parse_pattern(text: str, origin: str, prototype: Prototype) -> Pattern:
    """Raises ValueError with the cause."""
    start, listed, rest = _split(text)
    if not (head := _HEAD.fullmatch(start)) or not start or not (tail := _TAIL.fullmatch(rest)):
        raise ValueError(f"cannot read `{text}`: write {_FORM}")
    names, function = tuple(head[1].split(" | ") if head[1] else ()), head[2] or head[3]
    if len(names) > 1 and not function:
        raise ValueError("only a call that is made `via` a function can stand for several names")
    known = [*(tensor.name for tensor in prototype.inputs), *(attr.name for attr in prototype.attrs)]
    required = [tensor.name for tensor in prototype.inputs if not tensor.optional]
    args: list[ast.expr] = list(listed.args) if listed else [ast.Name(name) for name in required]
    if spreads_last := bool(args) and isinstance(args[-1], ast.Starred):
        args[-1] = args[-1].value
    keywords = listed.keywords if listed else []
    if any(keyword.arg is None for keyword in keywords):
        raise ValueError("`**` is not part of a pattern: name each keyword")

    def term(source: str) -> Expression:
        expression = Expression(re.sub(r"\bgiven\((\w+)\)", r"given('\1', \1)", source), origin)
        expression.check_syntax()
        for name in sorted(expression.functions - {*FUNCTIONS, "given"}):
            raise ValueError(unknown("function", name, [*FUNCTIONS, "given"]))
        for name in sorted(expression.names - set(known)):
            raise ValueError(unknown("argument", name, [*known, *LITERALS]))
        return expression

    pattern = Pattern(
        *(text, origin, names, function),
        args=tuple(term(ast.unparse(arg)) for arg in args),
        kwargs={str(keyword.arg): term(ast.unparse(keyword.value)) for keyword in keywords},
        spreads_last=spreads_last,
        outputs=tuple(re.findall(r"\w+", tail[1] or "")),
        condition=term(tail[2]) if tail[2] else None,
        is_said_in_place=rest.startswith("in place"),
    )
    if pattern.is_said_in_place and not prototype.inplace:
        raise ValueError(f"`{text}` is in place, and the spec has no `inplace`")
    for name in [*required, *(attr.name for attr in prototype.attrs if attr.required)]:
        if name not in pattern.mentioned:
            raise ValueError(f"`{text}` does not say where '{name}' goes, and it has no default")
    outputs = {output.name: output for output in prototype.outputs}
    for name in sorted(set(pattern.outputs) - {*outputs, "_"}):
        raise ValueError(unknown("output", name, [*outputs, "_"]))
    held = prototype.overwritten.values() if pattern.is_in_place else ()
    for name, output in outputs.items():
        if pattern.outputs and not output.auxiliary and name not in (*pattern.outputs, *held):
            raise ValueError(f"`{text}` does not say which result is '{name}'")
    return pattern


def _split(text: str) -> tuple[str, ast.Call | None, str]:
    """What stands before the arguments, the arguments if any are listed, and what follows."""
    start = re.split(r"\(| ->| if | in place", text, maxsplit=1)[0]
    rest = text[len(start) :]
    if not rest.startswith("("):
        return start.strip(), None, rest.strip()
    for bracket in re.finditer(r"\)", rest):
        try:
            call = ast.parse(f"f{rest[: bracket.end()]}", mode="eval").body
        except (SyntaxError, RecursionError, MemoryError):
            continue
        if isinstance(call, ast.Call):
            return start.strip(), call, rest[bracket.end() :].strip()
    hint = "; inside [ ] or { }, quote a pattern that holds a comma" if text.count("(") > text.count(")") else ""
    raise ValueError(f"cannot read the arguments of `{text}`{hint}")
