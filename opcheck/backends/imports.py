"""What `--import` names: a vendor's device, or overrides of a framework's kernels. Only a kernel's process loads it."""

import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from opcheck.core.errors import UsageError
from opcheck.core.source_files import read_members


def is_path(name: str) -> bool:
    return name.endswith(".py") or "/" in name


def check_imports(names: Iterable[str]) -> None:
    """Raises UsageError for what is wrong in any interpreter."""
    for name in names:
        if is_path(name) and not Path(name).is_file():
            raise UsageError(f"--import {name}: no such file")
        if not is_path(name) and not all(part.isidentifier() for part in name.split(".")):
            raise UsageError(f"--import '{name}': expected a Python module's name, or FILE.py")


def import_all(names: Iterable[str]) -> None:
    """In order. Each stays in `sys.modules`, since torch drops an override when its `Library` is freed."""
    for name in names:
        if is_path(name):
            read_members(Path(name))
            continue
        try:
            import_module(name)
        except (Exception, SystemExit) as error:
            if not (isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}.")):
                raise UsageError(f"--import {name}: {type(error).__name__}: {error}") from None
            hint = f"; for the file, write {name}.py" * Path(f"{name}.py").is_file()
            raise UsageError(f"--import {name}: {sys.executable} has no module {error.name}{hint}") from None
