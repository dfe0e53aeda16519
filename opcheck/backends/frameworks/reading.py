"""Reads a call that was seen in a model as a call of one of the catalogue's ops.

A plain pattern is read by guessing the op's arguments from the call, and then making the call from the guess. It
matches only if that gives the call back, so a call with anything that the pattern does not carry is never misread.
"""

import ast
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings import computing_function
from opcheck.backends.frameworks.dialect import NUMBERS
from opcheck.spec.calls import patterns_of
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec, keyed
from opcheck.spec.patterns import WRAPPERS, Pattern, scope_of, unset_arguments
from opcheck.spec.rules import Call
from opcheck.spec.signature import as_kind

_NO_MATCH = (TypeError, ValueError, LookupError, AttributeError)  # an argument of another kind than the pattern's


@dataclass(frozen=True)
class SeenCall:
    """`aten.seen_call` and `onnx_nodes.seen_node` make one. A tensor is anything with a `shape`."""

    name: str
    args: Sequence[Any]
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    parameters: Sequence[str] = ()  # the names of the positions
    defaults: Mapping[str, Any] = field(default_factory=dict)

    def by_name(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[Any, Any]:
        """The arguments of a call of the same function, with its defaults. A position without a name is its number."""
        places = [*self.parameters, *range(len(self.parameters), len(args))]
        given = dict(zip(places, args, strict=False)) | dict(kwargs)
        return dict(self.defaults) | {key: value for key, value in given.items() if value is not None}


@dataclass(frozen=True)
class Reading:
    spec: Spec
    tensors: dict[str, Any]  # by key, as they were seen
    attrs: dict[str, Any]  # those that are not at their defaults
    scalars: tuple[str, ...]  # the keys of the tensors that are Python numbers
    inplace: bool
    outputs: tuple[str, ...]  # the name of each of the call's first results, or `_` if it is no output of the op


class CallReader:
    def __init__(self, specs: Iterable[Spec], dialect: str) -> None:
        self._dialect = dialect
        self._patterns: dict[str, list[tuple[Spec, Pattern]]] = {}
        # Patterns that a spec inherits may name arguments that it does not have.
        for spec in (one for one in specs if one.calls.prototype.text == one.prototype.text):
            for pattern in patterns_of(spec.calls, dialect):
                for name in pattern.names:
                    self._patterns.setdefault(name, []).append((spec, pattern))

    def read(self, call: SeenCall) -> Reading | None:
        """As the first op of which it is a valid call. None if there is none."""
        readings = (read_as(spec, self._dialect, pattern, call) for spec, pattern in self._patterns.get(call.name, ()))
        return next(filter(None, readings), None)


def read_as(spec: Spec, dialect: str, pattern: Pattern, call: SeenCall) -> Reading | None:
    if pattern.function:
        inverse = computing_function(dialect, spec.calls, f"{pattern.function.removesuffix('_')}_inverse")
        try:
            found = inverse and inverse(call.name, call.by_name(call.args, call.kwargs))
            given = found and {name: _converted(spec, name, v) for name, v in found.items() if v is not None}
        except _NO_MATCH:
            return None
    else:
        flags = [attr.name for attr in spec.attrs if attr.kind == "bool" and attr.name in pattern.mentioned]
        settings = (dict(zip(flags, values, strict=True)) for values in product((False, True), repeat=len(flags)))
        given = next(filter(None, (_matched(spec, pattern, call, setting) for setting in settings)), None)
    if not given or set(spec.arguments) - set(given) - set(unset_arguments(spec.prototype)):
        return None
    tensors = {key: value for tensor in spec.inputs for key, value in keyed(tensor, given.get(tensor.name)).items()}
    attrs = {k: v for k, v in given.items() if k in spec.attrs_by_name and v != spec.defaults.get(k)}
    scalars = tuple(key for key, value in tensors.items() if type(value) in NUMBERS)
    shapes = {key: () if key in scalars else tuple(value.shape) for key, value in tensors.items()}
    if not Call(spec, shapes, attrs).is_valid():
        return None
    outputs = pattern.outputs or tuple(output.name for output in spec.outputs if not output.auxiliary)
    return Reading(spec, tensors, attrs, scalars, pattern.is_in_place, outputs)


def _matched(spec: Spec, pattern: Pattern, call: SeenCall, given: dict[str, Any]) -> dict[str, Any] | None:
    """Adds to `given`, which has a guess for each flag."""
    scope = scope_of(unset_arguments(spec.prototype), given)
    seen, terms = call.by_name(call.args, call.kwargs), call.by_name(pattern.args, pattern.kwargs)
    if pattern.spreads_last:
        last = len(pattern.args) - 1
        values = seen | call.by_name([*call.args[:last], call.args[last:]], call.kwargs)
    else:
        values = seen
    terms = {key: term for key, term in terms.items() if isinstance(term, Expression)}
    try:
        for key, term in terms.items():
            _guess(spec, term.tree, values.get(key), scope, given)
        match pattern.condition and pattern.condition.tree:
            case ast.Compare(left=ast.Name() as name, ops=[ast.Eq()], comparators=[value]):
                _guess(spec, name, _evaluated(value, scope), scope, given)
        if not pattern.holds(scope):
            return None
        made = call.by_name(*pattern.arguments(scope))
    except _NO_MATCH:
        return None
    ignored = {key for key, term in terms.items() if "ignored" in term.functions}
    return given if all(_same(made.get(key), seen.get(key)) for key in {*made, *seen} - ignored) else None


def _guess(spec: Spec, term: ast.expr, value: Any, scope: Scope, given: dict[str, Any]) -> None:
    """Gives the names in `term` the values that would make it `value`."""
    if value is None:
        return
    parts: Iterable[tuple[ast.expr, Any]] = ()
    match term:
        case ast.Name(id=name) if name in spec.arguments and name not in given:
            scope[name] = given[name] = _converted(spec, name, value)
        case ast.List(elts=items):
            parts = zip(items, _plain(value), strict=True)
        case ast.IfExp(body=body, orelse=otherwise):
            parts = [(body, value), (otherwise, value)]
        case ast.BoolOp(op=ast.Or(), values=[first, _]):
            parts = [(first, value)]
        case ast.Subscript(value=ast.Name() as sequence, slice=ast.Constant(value=0)):
            parts = [(sequence, [value])]
        case ast.BinOp(left=sequence, op=ast.Mult(), right=ast.Constant(value=int() as times)):
            parts = [(sequence, value[: len(value) // times])]
        case ast.Call(func=ast.Name(id="index"), args=[choice, choices]):
            parts = [(choice, _evaluated(choices, scope)[value])]
        case ast.Call(func=ast.Name(id="given"), args=[_, inner]):
            parts = [(inner, value)]
        case ast.Call(func=ast.Name(id=name), args=[inner, *_]) if name in WRAPPERS:
            parts = [(inner, value)]
    for part, its_value in parts:
        _guess(spec, part, its_value, scope, given)


def _evaluated(term: ast.expr, scope: Scope) -> Any:
    return Expression(ast.unparse(term))(scope)


def _converted(spec: Spec, name: str, value: Any) -> Any:
    if attr := spec.attrs_by_name.get(name):
        converted = as_kind(_plain(value), attr.kind)
        # The call used all their digits, not a float32's.
        if attr.kind == "floats":
            return tuple(map(float, _plain(value) if len(converted) != 1 else np.ravel(_plain(value))))
        return float(value) if attr.kind == "float" else converted
    members = value if spec.input(name).is_list else [value]
    if not all(type(one) in NUMBERS or hasattr(one, "shape") for one in members):
        raise TypeError(f"{name} is not a tensor")
    return value


def _plain(value: Any) -> Any:
    """ONNX passes many attributes as tensors."""
    return value.tolist() if hasattr(value, "tolist") else value


def _same(made: Any, seen: Any) -> bool:
    if made is seen or hasattr(made, "shape"):
        return made is seen
    seen = _plain(seen)
    if isinstance(made, tuple | list) and isinstance(seen, tuple | list):
        return len(made) == len(seen) and all(map(_same, made, seen))
    return bool(made == seen or (made != made and seen != seen))
