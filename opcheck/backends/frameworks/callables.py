"""A framework's kernel objects as plain functions, whose signatures say what they take. Imports no framework."""

import inspect
from collections.abc import Callable
from typing import Any

Function = Callable[..., Any]


def plain_function(member: Any) -> Function:
    owner = member if isinstance(member, type) else getattr(member, "__self__", None)
    if isinstance(owner, type) and hasattr(owner, "apply") and hasattr(owner, "forward"):
        return _autograd_function(owner)
    if schema := _schema(member):
        return _with_parameters(member, [_from_schema(argument) for argument in schema.arguments])
    if not inspect.isroutine(member) and hasattr(member, "parameters") and hasattr(member, "forward"):
        return _with_parameters(member, list(inspect.signature(member.forward).parameters.values()))
    return member  # type: ignore[no-any-return]


def _autograd_function(owner: Any) -> Function:
    """torch's `Function` or Paddle's `PyLayer`. `forward` takes a context first, unless another method sets that up."""
    parameters = list(inspect.signature(owner.forward).parameters.values())
    definers = [kind for kind in owner.__mro__ if "setup_context" in vars(kind)]
    sets_up_apart = bool(definers) and not definers[0].__module__.startswith("torch.autograd")
    return _with_parameters(owner.apply, parameters if sets_up_apart else parameters[1:])


def _schema(member: Any) -> Any:
    """Of a torch custom op: its definition, one overload, or the packet under `torch.ops`."""
    if not type(member).__module__.startswith("torch."):
        return None
    overloads = (member, getattr(member, "_opoverload", None), getattr(member, "default", None))
    schemas = (getattr(one, "_schema", None) for one in overloads)
    return next((schema for schema in schemas if hasattr(schema, "arguments")), None)


def _from_schema(argument: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY if argument.kwarg_only else inspect.Parameter.POSITIONAL_OR_KEYWORD
    default = argument.default_value if argument.has_default_value() else inspect.Parameter.empty
    return inspect.Parameter(argument.name, kind, default=default)


def _with_parameters(function: Function, parameters: list[inspect.Parameter]) -> Function:
    """Passes by position all that it can, since `apply` takes no keywords."""
    signature = inspect.Signature(parameters)

    def call(*arguments: Any, **named: Any) -> Any:
        bound = signature.bind(*arguments, **named)
        bound.apply_defaults()
        return function(*bound.args, **bound.kwargs)

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call
