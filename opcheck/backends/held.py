"""Kernels that are passed to the Python API as functions, and how they reach the process that runs them."""

import inspect
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from opcheck.backends.kernel_file import KernelFile
from opcheck.core.declaration import DescribedKernel, undescribed
from opcheck.core.errors import UsageError
from opcheck.core.processes import CAN_FORK, has_threads

_INHERITED: dict[int, "HeldKernels"] = {}  # a forked process finds its kernels here


@dataclass(frozen=True)
class HeldKernels:
    op: str
    functions: Mapping[str, Callable[..., Any]]  # by suffix
    framework: str | None  # None for that of the reference file

    @property
    def name(self) -> str:
        function = self.functions[""]
        return str(getattr(function, "__name__", type(function).__name__))

    def as_file(self) -> KernelFile:
        code = getattr(inspect.unwrap(self.functions[""]), "__code__", None)
        file = KernelFile(Path(code.co_filename if code else self.name), "", self.framework)
        file.members = {self.op: self.functions[""]}
        for suffix, member in self.functions.items():
            function, keys = undescribed(member)
            file.add(self.op + suffix, DescribedKernel(function, {k: v for k, v in keys.items() if k != "op"}))
        return file


@dataclass(frozen=True)
class ShippedKernels:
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
def shipped(kernels: HeldKernels, device: str) -> Iterator[ShippedKernels]:
    """A fork is quick and takes any function, but a lock that another thread holds stays locked in it."""
    may_fork = CAN_FORK and device == "cpu" and not _has_started_jax()
    if not may_fork or has_threads():
        pickles, cause = _pickles(kernels)
        if pickles:
            yield ShippedKernels(id(kernels), pickles, tuple(map(str, sys.path)))
            return
        if not may_fork:
            raise UsageError(f"the kernel cannot be sent to a new process ({cause}); define it in a module")
    _INHERITED[id(kernels)] = kernels
    try:
        yield ShippedKernels(id(kernels))
    finally:
        del _INHERITED[id(kernels)]


def _has_started_jax() -> bool:
    return bool(getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", None))


def _pickles(kernels: HeldKernels) -> tuple[tuple[bytes, ...], str]:
    """Two pickles: the functions' modules by value, which keeps their current globals, and then by name."""
    import cloudpickle

    pickles, cause = [], ""
    for members in (kernels.functions.values(), ()):
        try:
            with by_value(members):
                pickles.append(cloudpickle.dumps(kernels))
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
    return tuple(dict.fromkeys(pickles)), cause


@contextmanager
def by_value(members: Iterable[Any]) -> Iterator[None]:
    """Meanwhile cloudpickle takes the code of these functions' modules along, unless they are installed."""
    import cloudpickle

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = {module for module in map(_own_module, members) if module and module.__name__ not in registered}
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        yield
    finally:
        for module in modules:
            with suppress(ValueError):
                cloudpickle.unregister_pickle_by_value(module)


def _own_module(member: Any) -> ModuleType | None:
    """The function's module, or None if it belongs to an installed library."""
    function = undescribed(member)[0]
    module = sys.modules.get(getattr(getattr(function, "__self__", function), "__module__", None) or "")
    file = getattr(module, "__file__", None)
    is_own = file and "site-packages" not in file and not file.startswith(sysconfig.get_path("stdlib"))
    return module if is_own else None
