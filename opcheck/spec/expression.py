"""The small expression language of specs: Python's syntax, parsed and interpreted, never given to eval."""

import ast
import itertools
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from opcheck.core.source_files import load_module


class Scope(dict[str, Any]):
    """The names and functions that an expression can use."""

    def __init__(self, functions: Mapping[str, Callable[..., Any]], names: Mapping[str, Any]) -> None:
        super().__init__(names)
        self.functions = functions

    def choose(self, site: str, count: int) -> int:
        """Which alternative `one_of` takes. Only a scope that draws cases implements this."""
        raise NotImplementedError


Evaluate = Callable[[Scope], Any]
LITERALS = {"true": True, "false": False, "none": None, "inf": float("inf"), "pi": np.pi}


class Helper(NamedTuple):
    """A Python function that a spec's expressions may call, or that stands in place of one."""

    path: str
    name: str

    def load(self) -> Any:
        return getattr(load_module(Path(self.path)), self.name)


@dataclass(frozen=True)
class Expression:
    source: str
    origin: str = field(default="", compare=False)  # "file:line", for messages
    helpers: tuple[Helper, ...] = ()

    def __call__(self, scope: Scope) -> Any:
        if self.helpers:
            scope.functions = {**scope.functions, **{one.name: one.load() for one in self.helpers}}
        return _compiled(self.source)(scope)

    def __str__(self) -> str:
        return self.source

    @property
    def tree(self) -> ast.expr:
        return _parsed(self.source)

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that it reads from its scope."""
        return _names(self.source)

    @property
    def functions(self) -> frozenset[str]:
        return _functions(self.source)

    @cached_property
    def unpacked_names(self) -> set[str]:
        """The names that stand for several lengths, as in `[*batch, n]`."""
        starred = [node.value for node in ast.walk(self.tree) if isinstance(node, ast.Starred)]
        first_arguments = [node.args[0] for node in starred if isinstance(node, ast.Call) and node.args]
        return {node.id for node in starred + first_arguments if isinstance(node, ast.Name)}

    def check_syntax(self) -> None:
        """Raises ValueError unless the source is in the language."""
        try:
            _compiled(self.source)
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise ValueError(f"cannot read `{self.source}`: {getattr(error, 'msg', error)}") from None


@dataclass(frozen=True, kw_only=True)
class FunctionRule(Expression):
    """`module.function` in place of a value expression. The function gets what its parameters name."""

    function: Helper
    parameters: tuple[str, ...]

    def __call__(self, scope: Scope) -> Any:
        return self.function.load()(**{name: scope[name] for name in self.parameters})

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.parameters)


@cache
def _parsed(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


@cache
def _names(source: str) -> frozenset[str]:
    nodes = list(ast.walk(_parsed(source)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return frozenset(node.id for node in names) - bound - set(LITERALS)


@cache
def _functions(source: str) -> frozenset[str]:
    return frozenset(ast.unparse(node.func) for node in ast.walk(_parsed(source)) if isinstance(node, ast.Call))


@cache
def _compiled(source: str) -> Evaluate:
    return _compile(_parsed(source))


MOST_BITS, LONGEST_LIST = 4096, 1_000_000
_STEPS = "loop steps"  # a key of the scope that no expression can name


class TooLargeError(ValueError):
    """An expression asks for a number or a list that would take too long to make."""


def _power(base: Any, exponent: Any) -> Any:
    if not isinstance(base, np.ndarray | np.generic | float) and type(exponent) is int:
        size = (abs(base) - 1).bit_length() if type(base) is int and base else 1
        if size * abs(exponent) > MOST_BITS:
            raise TooLargeError(f"a power is past the limit of {MOST_BITS} bits")
    return base**exponent


def _product(one: Any, other: Any) -> Any:
    for members, count in ((one, other), (other, one)):
        if type(members) in (tuple, str) and isinstance(count, int | np.integer):
            checked_length(len(members) * count)
    return one * other


def checked_length(length: Any) -> None:
    if length > LONGEST_LIST:
        raise TooLargeError(f"a list is past the limit of {LONGEST_LIST:,} entries")


_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: _product,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Not: lambda value: np.logical_not(value) if isinstance(value, np.ndarray) else not value,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}


def _compile(node: ast.expr) -> Evaluate:
    match node:
        case ast.Constant(value=value):
            return lambda scope: value
        case ast.Name(id=name):
            return (lambda scope: LITERALS[name]) if name in LITERALS else operator.itemgetter(name)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return _sequence(items)
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            if isinstance(op, ast.USub) and isinstance(operand, ast.Constant) and isinstance(operand.value, int):
                return _compile(ast.Constant(-operand.value))
            return _applied(_OPERATORS[type(op)], operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _applied(_OPERATORS[type(op)], left, right)
        case ast.Compare(left=left, ops=ops, comparators=rest) if all(type(op) in _OPERATORS for op in ops):
            pairs = zip(ops, [left, *rest], rest, strict=False)
            return _connective([_applied(_OPERATORS[type(op)], a, b) for op, a, b in pairs], stop_at=False)
        case ast.BoolOp(op=op, values=values):
            return _connective([_compile(value) for value in values], stop_at=isinstance(op, ast.Or))
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return _conditional(_compile(test), _compile(body), _compile(otherwise))
        case ast.Subscript(value=value, slice=index):
            return _applied(operator.getitem, value, index)
        case ast.Slice(lower=lower, upper=upper, step=step):
            return _applied(slice, *(part or ast.Constant(None) for part in (lower, upper, step)))
        case ast.Call(func=ast.Name(id="one_of"), args=[_, *_] as arguments, keywords=[]):
            # Only the chosen alternative is evaluated, so that the others draw no lengths.
            site, options = ast.unparse(node), [_compile(argument) for argument in arguments]
            return lambda scope: options[scope.choose(site, len(options))](scope)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            return _called(name, arguments)
        case ast.ListComp(elt=item, generators=[loop]) | ast.GeneratorExp(elt=item, generators=[loop]):
            return _comprehension(_compile(item), loop.target, _compile(loop.iter), [*map(_compile, loop.ifs)])
    raise SyntaxError(f"`{ast.unparse(node)}` is not part of the spec language")


# One and two operands are written out below: building a list of them would take most of an expression's time.


def _applied(function: Callable[..., Any], *operands: ast.expr) -> Evaluate:
    parts = [_compile(operand) for operand in operands]
    match parts, operands[-1]:
        case [only], _:
            return lambda scope: function(only(scope))
        case [left, _], ast.Constant(value=constant):
            return lambda scope: function(left(scope), constant)
        case [left, right], _:
            return lambda scope: function(left(scope), right(scope))
    return lambda scope: function(*[part(scope) for part in parts])


def _called(name: str, arguments: list[ast.expr]) -> Evaluate:
    if not any(isinstance(argument, ast.Starred) for argument in arguments):
        match [_compile(argument) for argument in arguments]:
            case [only]:
                return lambda scope: scope.functions[name](only(scope))
            case [first, second]:
                return lambda scope: scope.functions[name](first(scope), second(scope))
    evaluate = _sequence(arguments)
    return lambda scope: scope.functions[name](*evaluate(scope))


def _sequence(items: list[ast.expr]) -> Evaluate:
    parts = [
        (True, _compile(item.value)) if isinstance(item, ast.Starred) else (False, _compile(item)) for item in items
    ]

    def evaluate(scope: Scope) -> tuple[Any, ...]:
        values: list[Any] = []
        for unpacked, part in parts:
            if unpacked:
                values.extend(part(scope))
            else:
                values.append(part(scope))
        return tuple(values)

    return evaluate


def _connective(parts: list[Evaluate], stop_at: bool) -> Evaluate:
    """`and` or `or`: Python's on plain values, and element by element once a tensor is met."""
    combine = np.logical_or if stop_at else np.logical_and
    first, *rest = parts
    if not rest:
        return first

    def evaluate(scope: Scope) -> Any:
        value = first(scope)
        for part in rest:
            if isinstance(value, np.ndarray):
                value = combine(value, part(scope))
            elif bool(value) == stop_at:
                break
            else:
                value = part(scope)
        return value

    return evaluate


def _conditional(test: Evaluate, body: Evaluate, otherwise: Evaluate) -> Evaluate:
    def evaluate(scope: Scope) -> Any:
        holds = test(scope)
        if isinstance(holds, np.ndarray):
            return np.where(holds, body(scope), otherwise(scope))
        return body(scope) if holds else otherwise(scope)

    return evaluate


def _comprehension(item: Evaluate, target: ast.expr, source: Evaluate, filters: list[Evaluate]) -> Evaluate:
    targets = target.elts if isinstance(target, ast.Tuple) else [target]
    names = [one.id for one in targets if isinstance(one, ast.Name)]
    if len(names) < len(targets):
        raise SyntaxError(f"`for {ast.unparse(target)}` is not part of the spec language")

    def items(scope: Scope) -> Iterator[Any]:
        members = source(scope)
        # Nested loops share one count, or each could be within the limit and all together never end.
        is_outermost = _STEPS not in scope
        steps = scope.setdefault(_STEPS, itertools.count(1))
        outer = {name: scope[name] for name in names if name in scope}
        try:
            for member in members:
                checked_length(next(steps))
                scope.update(zip(names, member if isinstance(target, ast.Tuple) else [member], strict=True))
                if not filters or all(keep(scope) for keep in filters):
                    yield item(scope)
        finally:
            for name in (*names, *[_STEPS] * is_outermost):
                scope.pop(name, None)
            scope.update(outer)

    return lambda scope: tuple(items(scope))
