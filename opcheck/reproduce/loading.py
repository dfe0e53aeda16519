"""Loads a backend so that all it asks of its framework is recorded. The process is good for nothing else afterwards."""

import builtins
import os
import sys
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import numpy as np

from opcheck.backends.base import Backend
from opcheck.backends.choice import BUNDLED, BackendChoice
from opcheck.backends.functions import FunctionBackend
from opcheck.reproduce.tape import KernelProxy, Tape, module_proxy

# Besides the backends' own code, these handle tensors on the way to a kernel.
_HANDLERS = ("opcheck.backends.", "opcheck.arrays", "opcheck.cases.layouts")
_KERNELS = "opcheck.backends.numpy_kernels."


@dataclass
class Origins:
    """Where the names in the record come from."""

    imports: list[str] = field(default_factory=list)  # in the backend's order, which a framework may depend on
    kernel_file: str | None = None
    functions: dict[str, tuple[str, str]] = field(default_factory=dict)  # by name, its file and its name there


def load_recorded(choice: BackendChoice, tape: Tape) -> tuple[Backend, Origins]:
    origins = Origins()
    homes = ["opcheck.backends.frameworks."]
    if not choice.is_file and choice.name not in BUNDLED:
        homes.append(choice._plugin().partition(":")[0] + ".")
    _intercept_imports(tuple(homes), tape, origins)
    backend = choice.load()
    for name, module in list(sys.modules.items()):
        if name.startswith(_HANDLERS) and not name.startswith(_KERNELS) and vars(module).get("np") is np:
            vars(module)["np"] = module_proxy(tape, np)
    if isinstance(backend, FunctionBackend):
        if choice.is_file:
            origins.kernel_file = os.path.abspath(choice.name)
        else:
            origins.functions = {name: (f.__code__.co_filename, f.__name__) for name, f in backend.functions.items()}
        backend.functions = {
            name: KernelProxy(tape, function, f"kernels.{name}" if choice.is_file else function.__name__)
            for name, function in backend.functions.items()
        }
    return backend, origins


def _intercept_imports(homes: tuple[str, ...], tape: Tape, origins: Origins) -> None:
    """Bindings take hold of functions as their module is imported, so the proxies must be there by then."""
    real_import = builtins.__import__

    def importing(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        module = real_import(name, globals, locals, fromlist, level)
        is_from_binding = f"{(globals or {}).get('__name__')}.".startswith(homes)
        is_own = level or f"{name}.".startswith(("opcheck.", *homes))
        if not is_from_binding or is_own or name.partition(".")[0] in sys.stdlib_module_names or tape.paused:
            return module
        members = [each for each in fromlist or () if isinstance(getattr(module, each, None), ModuleType)]
        origins.imports += [name, *(f"{name}.{each}" for each in members if f"{name}.{each}" in sys.modules)]
        return module_proxy(tape, module)

    builtins.__import__ = importing
