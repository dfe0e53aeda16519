"""Turns a spec's patterns into calls of one framework's functions."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any

from opcheck.backends.frameworks.bindings import computing_function
from opcheck.backends.frameworks.framework import Function, OpBinding
from opcheck.core.errors import UsageError
from opcheck.spec.calls import patterns_of
from opcheck.spec.model import Spec
from opcheck.spec.patterns import FUNCTIONS, NO_PATTERN, Pattern, changed_arguments, scope_of, unset_arguments
from opcheck.spec.records import Calls, Prototype

NUMBERS = (bool, int, float, complex)


@dataclass(frozen=True)
class _Route:
    pattern: Pattern
    function: Function
    target: Any  # the framework's function that the pattern names, if it names one


class Dialect:
    """The functions under one Python module, called as the patterns have it. Subclasses say what differs."""

    functions = FUNCTIONS  # of the pattern language

    def __init__(self, name: str, root: Any) -> None:
        self.name, self.root = name, root  # `root` is also the first argument of a computed call

    def find(self, name: str) -> Any:
        """None if the framework has no such function."""
        return reduce(lambda home, part: getattr(home, part, None), name.split("."), self.root)

    def accepts(self, target: Any, keyword: str) -> bool:
        try:
            parameters = inspect.signature(target).parameters
        except (TypeError, ValueError):
            return True
        return keyword in parameters or any(one.kind is one.VAR_KEYWORD for one in parameters.values())

    def data_type(self, name: str) -> Any:
        """The value of a `DataType` attribute."""
        return name

    def caller(self, target: Any, pattern: Pattern, prototype: Prototype) -> Function:
        """Takes the pattern's arguments."""
        return target  # type: ignore[no-any-return]

    def bind(self, spec: Spec) -> OpBinding:
        calls = spec.calls
        routes = [route for pattern in patterns_of(calls, self.name) if (route := self._route(calls, pattern))]
        on_tensors = [route for route in routes if not route.pattern.numbers]
        if not on_tensors:
            return OpBinding()
        # A spec that inherits the bundled op's patterns may have more attributes. They are passed by name.
        known = {argument.name for each in (calls.prototype.inputs, calls.prototype.attrs) for argument in each}
        if calls.prototype != spec.prototype:  # and so is one that the bundled op has only in other dialects
            known -= {attr.name for attr in calls.prototype.attrs if attr.name != spec.axis_attr}
            known |= {name for route in routes for name in route.pattern.mentioned}
        first = on_tensors[0]
        taken = {name for name in spec.named_arguments if name not in known and self._accepts(first, name)}
        taken |= {name for route in on_tensors for name in route.pattern.mentioned}

        def form(in_place: bool) -> Function | None:
            if not any(route.pattern.is_in_place == in_place for route in on_tensors):
                return None
            own = [one for one in routes if one.pattern.is_in_place == in_place]
            return self._function(calls.prototype, own, known)

        alike = defaultdict[tuple[str, bool], list[_Route]](list)
        for route in (one for one in routes if one.pattern.names):
            alike[route.pattern.names[0], route.pattern.is_in_place].append(route)
        # A comparison with a number has promotion rules that no backend models, so an exact op is not given one.
        numbers = [] if spec.is_exact else [name for route in routes for name in route.pattern.numbers]
        return OpBinding(
            function=form(False),
            inplace=form(True),
            lacks=tuple(name for name in spec.named_arguments if name not in taken and name != spec.axis_attr),
            scalar_operands=tuple(dict.fromkeys(numbers)),
            name=next(iter(first.pattern.names), ""),
            dialect=self.name,
            single_calls={key: self._function(calls.prototype, own, known) for key, own in alike.items()},
        )

    def _accepts(self, route: _Route, keyword: str) -> bool:
        return route.target is not None and not route.pattern.function and self.accepts(route.target, keyword)

    def _route(self, calls: Calls, pattern: Pattern) -> _Route | None:
        """What a bundled pattern names may be missing from an older release. In a user's pattern it is a mistake."""
        may_lack = calls.is_bundled or pattern.is_implied
        target = self.find(pattern.names[0]) if pattern.names else None
        computing = computing_function(self.name, calls, pattern.function) if pattern.function else None
        for name, found in ((next(iter(pattern.names), None), target), (pattern.function, computing)):
            if name and found is None:
                if may_lack:
                    return None
                raise UsageError(f"{pattern.origin}: there is no {self.name} function '{name}'")
        lacked = [keyword for keyword in pattern.kwargs if target is not None and not self.accepts(target, keyword)]
        if lacked and not may_lack and not computing:
            raise UsageError(f"{pattern.origin}: {pattern.names[0]} has no parameter '{lacked[0]}'")
        if lacked and may_lack:
            pattern = replace(pattern, kwargs={k: term for k, term in pattern.kwargs.items() if k not in lacked})
        function = partial(computing, self.root) if computing else self.caller(target, pattern, calls.prototype)
        return _Route(pattern, function, target)

    def _function(self, prototype: Prototype, routes: list[_Route], known: set[str]) -> Callable[..., Any]:
        unset = unset_arguments(prototype)
        required = [tensor.name for tensor in prototype.inputs if not tensor.optional]
        data_types = [attr.name for attr in prototype.attrs if attr.type_name == "DataType"]

        def call(*tensors: Any, **named: Any) -> Any:
            more = {name: named.pop(name) for name in named.keys() - known}
            given = {name: tuple(value) if type(value) is list else value for name, value in named.items()}
            changed = changed_arguments(unset, given)
            given |= {name: self.data_type(named[name]) for name in data_types if name in given}
            given |= zip(required, tensors, strict=True)
            scope = scope_of(unset, given, self.functions)
            numbers = {name for name in required if type(given[name]) in NUMBERS}
            # First the patterns that take these numbers, and those that carry even the attributes given as defaults.
            for route in sorted(
                routes, key=lambda r: (r.pattern.numbers != numbers, not r.pattern.mentioned >= {*named})
            ):
                pattern = route.pattern
                if pattern.fits(changed, numbers, scope):
                    args, kwargs = pattern.arguments(scope)
                    result = route.function(*args, **kwargs, **more)
                    if not pattern.outputs:
                        return result
                    results = result if isinstance(result, tuple | list) else [result]
                    by_name = dict(zip(pattern.outputs, results, strict=False))
                    return tuple(by_name.get(output.name) for output in prototype.outputs)
            carrying = [one.pattern for one in routes if changed <= one.pattern.mentioned]
            rules = [f"`{pattern.condition}`" for pattern in carrying if pattern.condition]
            cause = f"only calls where {' or '.join(rules)}" if rules else f"no call with {', '.join(sorted(changed))}"
            raise NotImplementedError(f"{NO_PATTERN} {self.name} has {cause}")

        return call


def detached(tensor: Any) -> Any:
    """For an input of which the framework refuses to take the gradient."""
    return None if tensor is None else tensor.detach()
