"""A file that is a whole runtime, not a set of kernels: it defines a `Backend`, or `run_onnx`."""

import inspect
from dataclasses import replace
from typing import Any

from opcheck.backends.base import Backend
from opcheck.backends.kernel_file import RUN_ONNX, KernelFile
from opcheck.core.errors import UsageError
from opcheck.core.results import BackendInfo
from opcheck.core.source_files import where_raised


def defined_backend(file: KernelFile) -> Any:
    """The class, or None. Those that only serve as another's base do not count."""
    exported = file.members.get("__all__", file.members)
    kinds = {
        one: name
        for name, one in file.members.items()
        if name in exported and not name.startswith("_") and inspect.isclass(one) and issubclass(one, Backend)
    }
    last = [kind for kind in kinds if not any(other is not kind and issubclass(other, kind) for other in kinds)]
    if len(last) > 1:
        names = " and ".join(kinds[kind] for kind in last)
        raise UsageError(f"{file.path} defines the backends {names}; name the one to check in `__all__`")
    return next(iter(last), None)


def runs_onnx(file: KernelFile) -> bool:
    """Not where `run_onnx` is only a helper of the file's kernels."""
    others = [name for name in file.functions if name not in (RUN_ONNX, "main") and not name.startswith(("_", "test"))]
    return RUN_ONNX in file.functions and not (others and RUN_ONNX in file.helpers())


def instance_of(kind: Any, file: KernelFile, device: str) -> Backend:
    """It is known by the file's path, as `--backend` and a config name it."""
    if missing := sorted(kind.__abstractmethods__):
        raise UsageError(f"{file.path}: {kind.__name__} must define {' and '.join(missing)}")
    takes_device = bool(inspect.signature(kind).parameters)
    if not takes_device and device != "cpu":
        raise UsageError(f"--device {device}: {file.path}: the constructor of {kind.__name__} takes no device")
    try:
        backend: Backend = kind(device) if takes_device else kind()
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        where, said = where_raised(error, file.path), f"{type(error).__name__}: {error}"
        raise UsageError(f"{where}: {kind.__name__}({device!r}) raised {said}") from None
    info = getattr(backend, "info", BackendInfo("", "", device))
    if not isinstance(info, BackendInfo):
        raise UsageError(f"{file.path}: {kind.__name__}.info must be a BackendInfo, not {info!r}")
    backend.info = replace(info, name=str(file.path), version=info.version or file.version)
    return backend
