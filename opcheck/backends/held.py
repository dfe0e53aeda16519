"""Kernels that the calling process holds as functions, and their way into the process that runs them."""

import inspect
import os
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from opcheck.backends.kernel_file import KernelFile
from opcheck.declaration import DescribedKernel, undescribed
from opcheck.errors import UsageError
from opcheck.runner.processes import CAN_FORK

_INHERITED: dict[int, "HeldKernels"] = {}  # which a fork finds as they were


@dataclass(frozen=True)
class HeldKernels:
    op: str
    functions: Mapping[str, Callable[..., Any]]  # by suffix
    framework: str

    @property
    def name(self) -> str:
        function = self.functions[""]
        return str(getattr(function, "__name__", type(function).__name__))

    def as_file(self) -> KernelFile:
        code = getattr(inspect.unwrap(self.functions[""]), "__code__", None)
        file = KernelFile(Path(code.co_filename if code else self.name), "", self.framework)
        for suffix, member in self.functions.items():
            function, keys = undescribed(member)
            file.add(self.op + suffix, DescribedKernel(function, {k: v for k, v in keys.items() if k != "op"}))
        return file


@dataclass(frozen=True)
class Parcel:
    token: int
    pickles: tuple[bytes, ...] = ()  # to be tried in turn; without any, the process is a fork of the caller
    search_path: tuple[str, ...] = ()

    @property
    def is_pickled(self) -> bool:
        return bool(self.pickles)

    def opened(self) -> HeldKernels:
        if not self.pickles:
            return _INHERITED[self.token]
        sys.path[:] = dict.fromkeys((*self.search_path, *sys.path))
        for data in self.pickles:
            try:
                kernels: HeldKernels = pickle.loads(data)
                return kernels
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
        raise UsageError(f"the kernel cannot be rebuilt in a new process ({cause}); define it in a module")


@contextmanager
def shipped(kernels: HeldKernels, device: str) -> Iterator[Parcel]:
    """A fork is quick and takes any function, but a lock that another thread holds stays locked in it."""
    may_fork = CAN_FORK and device == "cpu" and not _has_started_jax()
    if not may_fork or len(os.listdir("/proc/self/task")) > 1:
        pickles, cause = _pickles(kernels)
        if pickles:
            yield Parcel(id(kernels), pickles, tuple(map(str, sys.path)))
            return
        if not may_fork:
            raise UsageError(f"the kernel cannot be sent to a new process ({cause}); define it in a module")
    _INHERITED[id(kernels)] = kernels
    try:
        yield Parcel(id(kernels))
    finally:
        del _INHERITED[id(kernels)]


def _has_started_jax() -> bool:
    return bool(getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None))


def _pickles(kernels: HeldKernels) -> tuple[tuple[bytes, ...], str]:
    """With the functions' own modules by value, which keeps their globals as they are now; then by name."""
    import cloudpickle

    pickles, cause = [], ""
    registered = cloudpickle.list_registry_pickle_by_value()
    own = {module for module in map(_own_module, kernels.functions.values()) if module}
    for modules in ([module for module in own if module.__name__ not in registered], []):
        try:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            pickles.append(cloudpickle.dumps(kernels))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        finally:
            for module in modules:
                with suppress(ValueError):
                    cloudpickle.unregister_pickle_by_value(module)
    return tuple(dict.fromkeys(pickles)), cause


def _own_module(member: Any) -> ModuleType | None:
    """None for a library's."""
    function = undescribed(member)[0]
    module = sys.modules.get(getattr(getattr(function, "__self__", function), "__module__", None) or "")
    file = getattr(module, "__file__", None)
    is_own = file and "site-packages" not in file and not file.startswith(sysconfig.get_path("stdlib"))
    return module if is_own else None
