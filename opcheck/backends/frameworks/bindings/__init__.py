"""How ops are called where a framework's name or arguments differ: one module for each framework and group of ops.

A module's name starts with its framework's. It has `BINDINGS`, an `OpBinding` by op; for ONNX Runtime it has
`bindings(node)`, which returns them, given the function that runs one node.
"""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType

from opcheck.backends.frameworks.framework import OpBinding


@cache
def modules_of(framework: str) -> list[ModuleType]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.name.startswith(f"{framework}_")]
    return [import_module(f"{__name__}.{name}") for name in names]


@cache
def listed(framework: str) -> dict[str, OpBinding]:
    return {op: binding for module in modules_of(framework) for op, binding in module.BINDINGS.items()}
