"""The calls that need computing: one package for each dialect, whose functions a pattern names after `via`.

A function gets the framework first (for ONNX, the function that runs one node), and then the pattern's arguments, so
no module here imports a framework. `NAME_` is the in-place form of `NAME`. `NAME_inverse` takes the name and the
arguments of a call that was seen, and returns the op's arguments by name, or None if the call is not one of the op.
"""

import inspect
import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from opcheck.core.source_files import read_members
from opcheck.spec.records import Calls


def computing_function(dialect: str, calls: Calls, label: str) -> Any:
    """None if there is none of this name. `module.function` is a user's own."""
    module, _, name = label.rpartition(".")
    if module:
        path = next(one.path for key, one in calls.functions.items() if key.rpartition(".")[0] == module)
        return read_members(Path(path)).get(name)
    return _bundled(dialect).get(name)


@cache
def _bundled(dialect: str) -> dict[str, Any]:
    if not find_spec(home := f"{__name__}.{dialect}"):
        return {}
    functions: dict[str, Any] = {}
    for found in pkgutil.iter_modules(import_module(home).__path__):
        module = import_module(f"{home}.{found.name}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                assert name not in functions, f"{home} has two functions named {name}"
                functions[name] = function
    return functions
