"""Loads a backend with proxies in place of its framework, which record each call. That cannot be undone."""

import builtins
import inspect
import os
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from opcheck.backends.base import Backend
from opcheck.backends.choice import BackendChoice
from opcheck.backends.file_backend import FileBackend
from opcheck.backends.functions import FunctionBackend
from opcheck.backends.imports import is_path
from opcheck.backends.kernel_file import RUN_ONNX, KernelFile
from opcheck.core.declaration import undescribed
from opcheck.core.source_files import module_name
from opcheck.tools.reproduce.candidate import RecordedCandidate
from opcheck.tools.reproduce.tape import KernelProxy, Tape, module_proxy

# Besides the backends' own code, these handle tensors on the way to a kernel.
_HANDLERS = ("opcheck.backends.", "opcheck.core.arrays", "opcheck.core.torch_tensors", "opcheck.cases.layouts")
_KERNELS = "opcheck.backends.numpy_kernels."


@dataclass
class Origins:
    """Where the names in the record come from."""

    imports: list[str] = field(default_factory=list)  # in the backend's order, which a framework may depend on
    kernel_file: str | None = None
    reference: tuple[str, dict[str, Any]] | None = None  # the file of `--reference`, and the values of `--set`
    switched_on: tuple[str, ...] = ()  # by `--import`: modules, and files by their whole paths
    functions: dict[str, tuple[str, str]] = field(default_factory=dict)  # by name, its file and its name there


def load_recorded(choice: BackendChoice, tape: Tape) -> tuple[Backend, Origins]:
    origins = Origins(switched_on=tuple(os.path.abspath(one) if is_path(one) else one for one in choice.imports))
    homes = ["opcheck.backends.frameworks.", "opcheck.core.torch_tensors."]
    if not choice.is_file and not choice.is_bundled:
        homes.append(choice._plugin().partition(":")[0] + ".")
    if choice.is_file and _defines_a_backend(Path(choice.name)):
        homes.append(module_name(Path(choice.name)) + ".")
    _intercept_imports(tuple(homes), tape, origins)
    backend = choice.load()
    for name, module in list(sys.modules.items()):
        if name.startswith(_HANDLERS) and not name.startswith(_KERNELS) and vars(module).get("np") is np:
            vars(module)["np"] = module_proxy(tape, np)
    if isinstance(backend, FunctionBackend):
        if isinstance(backend, FileBackend):
            origins.kernel_file = os.path.abspath(choice.name)
            sources = {name: _in_file(backend.file, name) for name in backend.functions}
        else:
            origins.functions = {name: _definition(name, function) for name, function in backend.functions.items()}
            sources = {name: own_name for name, (_, own_name) in origins.functions.items()}
        recorded: dict[str, Any] = {name: KernelProxy(tape, f, sources[name]) for name, f in backend.functions.items()}
        if choice.answers_to and isinstance(backend, FileBackend):
            spec, example = choice.answers_to
            origins.reference = os.path.abspath(example.path), dict(example.settings)
            candidate = RecordedCandidate(tape, spec, example, _member(backend.file, spec.op), sources[spec.op])
            recorded[spec.op] = candidate.wrapping(backend.functions[spec.op])
        backend.functions = recorded
    elif RUN_ONNX in (functions := getattr(backend, "functions", {})):
        origins.kernel_file = os.path.abspath(choice.name)
        functions[RUN_ONNX] = KernelProxy(tape, functions[RUN_ONNX], f"kernels.{RUN_ONNX}")
    return backend, origins


def _member(file: KernelFile, name: str) -> Any:
    return undescribed(file.members.get(file.own_name(name)))[0]


def _in_file(file: KernelFile, name: str) -> str:
    """A class with a forward and a backward of its own is called through `apply`."""
    member = _member(file, name)
    return f"kernels.{file.own_name(name)}" + ".apply" * (isinstance(member, type) and hasattr(member, "backward"))


def _defines_a_backend(path: Path) -> bool:
    """Its own calls are then the ones to record. That must be known before it is imported, so it goes by the text."""
    return bool(re.search(r"^class \w+\(.*Backend\b", path.read_text(errors="replace"), re.MULTILINE))


def _definition(name: str, function: Callable[..., Any]) -> tuple[str, str]:
    """A wrapped kernel is written in the file of what it wraps, under the name by which the backend knows it."""
    inner = inspect.unwrap(function)
    return inner.__code__.co_filename, function.__name__ if inner is function else name


def _intercept_imports(homes: tuple[str, ...], tape: Tape, origins: Origins) -> None:
    """Makes `import torch` and the like give a proxy, in the modules whose names start with one of `homes`."""
    real_import = builtins.__import__

    def importing(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        module = real_import(name, globals, locals, fromlist, level)
        is_from_backend = f"{(globals or {}).get('__name__')}.".startswith(homes)
        is_own = level or f"{name}.".startswith(("opcheck.", *homes))
        if not is_from_backend or is_own or name.partition(".")[0] in sys.stdlib_module_names or tape.paused:
            return module
        members = [each for each in fromlist or () if isinstance(getattr(module, each, None), ModuleType)]
        origins.imports += [name, *(f"{name}.{each}" for each in members if f"{name}.{each}" in sys.modules)]
        return module_proxy(tape, module)

    builtins.__import__ = importing
