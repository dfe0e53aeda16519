"""How a plain Python function gets an op's arguments: required tensors by position, the rest by name."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from opcheck.core.errors import unknown
from opcheck.spec.model import Spec

# What follows an op's name in the names of its kernels.
SUFFIXES = ("", "_", "_grad", "_double_grad", "_shape", "__shape")
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def kernel_names(spec: Spec) -> list[str]:
    """Every name under which a file may define one of the op's kernels."""
    return [*(name + suffix for name in spec.names for suffix in SUFFIXES), *spec.compatibility.kernels]


class Binding:
    """Raises ValueError if the function's parameters cannot be filled from what is on offer."""

    def __init__(self, function: Callable[..., Any], by_position: list[str], by_name: list[str]) -> None:
        self.function, self.by_position = function, by_position
        self.by_name: list[str] = []
        self.optional: set[str] = set()  # those of them that have a default
        if isinstance(function, np.ufunc):
            return
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            return  # a builtin without a signature takes the tensors only
        slots = [p for p in parameters if p.kind in _POSITIONAL][: len(by_position)]
        takes_more = any(p.kind is p.VAR_POSITIONAL for p in parameters)
        if any(p.name in by_name for p in slots) or (len(slots) < len(by_position) and not takes_more):
            raise ValueError(f"its first parameters must be the tensors {', '.join(by_position)}")
        for parameter in parameters:
            if parameter in slots or parameter.kind is parameter.VAR_POSITIONAL:
                continue
            if parameter.kind is parameter.VAR_KEYWORD:
                # Attributes come only to a function that names them.
                continue
            if parameter.name in by_name and parameter.kind is not parameter.POSITIONAL_ONLY:
                self.by_name.append(parameter.name)
                self.optional |= {parameter.name} if parameter.default is not parameter.empty else set()
            elif parameter.default is parameter.empty:
                raise ValueError(unknown("parameter", parameter.name, by_name))

    @staticmethod
    def forward(function: Callable[..., Any], spec: Spec, more: Sequence[str] = ()) -> "Binding":
        required = [tensor.name for tensor in spec.inputs if not tensor.optional]
        return Binding(function, required, [*spec.named_arguments, *more])

    def bound(self, arguments: Mapping[str, Any]) -> Callable[[], Any]:
        named = {name: arguments[name] for name in self.by_name}
        return partial(self.function, *map(arguments.__getitem__, self.by_position), **named)

    def __call__(self, arguments: Mapping[str, Any]) -> Any:
        tensors = map(arguments.__getitem__, self.by_position)
        if not self.by_name:
            return self.function(*tensors)
        return self.function(*tensors, **{name: arguments[name] for name in self.by_name})


def outputs_by_name(spec: Spec, result: Any) -> dict[str, Any]:
    """A function's return value under the outputs' names. Raises ValueError if their number is wrong."""
    needed = [output for output in spec.outputs if not output.auxiliary]
    is_several = isinstance(result, tuple | list) and not (len(spec.outputs) == 1 and spec.outputs[0].is_list)
    values = list(result) if is_several else [result]
    for outputs in (spec.outputs, needed):
        if len(values) == len(outputs):
            return {output.name: value for output, value in zip(outputs, values, strict=True)}
    names = ", ".join(output.name for output in needed)
    raise ValueError(f"returned {len(values)} value{'s' * (len(values) != 1)}, expected {len(needed)} ({names})")
