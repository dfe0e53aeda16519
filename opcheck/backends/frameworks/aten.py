"""The ATen dialect: torch's operator overloads, such as `add.Tensor`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch

from opcheck.backends.frameworks.dialect import Dialect, detached
from opcheck.backends.frameworks.framework import Function
from opcheck.backends.frameworks.reading import SeenCall
from opcheck.core.torch_tensors import torch_dtype
from opcheck.spec.patterns import Pattern
from opcheck.spec.records import Prototype

# These say where a result is to lie and how, and not what it is.
_PLACEMENT = ("device", "pin_memory", "memory_format")


class Aten(Dialect):
    functions = Dialect.functions | {
        "int64": lambda index: index.long(),
        "detached": detached,
        "contiguous": lambda tensor: tensor.contiguous(),
    }

    def __init__(self) -> None:
        super().__init__("aten", torch)

    def find(self, name: str) -> Any:
        return super().find(f"ops.aten.{name}") if "." in name else None

    def accepts(self, target: Any, keyword: str) -> bool:
        return any(argument.name == keyword for argument in target._schema.arguments)

    def data_type(self, name: str) -> Any:
        return torch_dtype(name)

    def caller(self, target: Any, pattern: Pattern, prototype: Prototype) -> Function:
        if prototype.inputs or not self.accepts(target, "device"):
            return super().caller(target, pattern, prototype)
        # An overload does not look at the default device, as torch's functions do.
        return lambda *args, **kwargs: target(*args, **{"device": torch.get_default_device(), **kwargs})


def _of_a_new_tensor(overload: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords that decide its values. Where no tensor gives the dtype, the numbers and torch's default do."""
    kept = {key: value for key, value in kwargs.items() if key not in _PLACEMENT and value is not torch.strided}
    if kept.get("dtype") is None and not any("Tensor" in str(one.type) for one in overload._schema.arguments):
        with suppress(RuntimeError, TypeError, ValueError):
            kept["dtype"] = overload(*args, **kept, device="meta").dtype
    return kept


def seen_call(overload: Any, args: Sequence[Any], kwargs: Mapping[str, Any] | None) -> SeenCall:
    """From what a `TorchDispatchMode` is given."""

    def named(value: Any) -> Any:
        return str(value).removeprefix("torch.") if isinstance(value, torch.dtype) else value

    parameters = overload._schema.arguments
    if {"device", "dtype"} <= {one.name for one in parameters if one.kwarg_only}:
        kwargs = _of_a_new_tensor(overload, args, kwargs or {})
    return SeenCall(
        str(overload).removeprefix("aten."),
        [named(value) for value in args],
        {keyword: named(value) for keyword, value in (kwargs or {}).items()},
        [one.name for one in parameters if not one.kwarg_only],
        {one.name: one.default_value for one in parameters if one.has_default_value()},
    )
