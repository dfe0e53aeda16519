"""A user's file of kernels: which functions it has, and what it says of them."""

import inspect
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opcheck.backends.frameworks.callables import plain_function
from opcheck.declaration import undescribed
from opcheck.errors import UsageError, unknown
from opcheck.source_files import defined_names, load_module, where_raised

FRAMEWORKS = ("numpy", "torch", "paddle", "jax")


@dataclass
class KernelFile:
    path: Path
    version: str
    framework: str | None = None  # as the file names it
    members: Mapping[str, Any] = field(default_factory=dict)  # all that it defines itself
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)  # by the names that they stand for
    keys: dict[str, dict[str, Any]] = field(default_factory=dict)  # of `@opcheck.kernel`, by the same names
    _own_names: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def read(path: Path) -> "KernelFile":
        members = read_members(path)
        file = KernelFile(path, f"{zlib.crc32(path.read_bytes()):08x}", members=members)
        if "FRAMEWORK" in members:
            given = members["FRAMEWORK"]
            word = str(getattr(given, "__name__", given)).lower()
            file.framework = {"pytorch": "torch", "paddlepaddle": "paddle"}.get(word, word)
            if file.framework not in FRAMEWORKS:
                raise UsageError(f"{path}: {unknown('FRAMEWORK', word, FRAMEWORKS)}")
        exported = members.get("__all__", members)
        kernels = {name: member for name, member in members.items() if name in exported and callable(member)}
        # What says which op it is comes last, and takes the place of a helper that has the op's name.
        for name in sorted(kernels, key=lambda name: "op" in undescribed(kernels[name])[1]):
            file.add(name, kernels[name])
        return file

    def add(self, own_name: str, member: Any) -> None:
        function, keys = undescribed(member)
        name = keys.get("op", own_name)
        suffix = next((end for end in ("_double_grad", "_grad", "_shape") if own_name.endswith(end)), "")
        name += suffix * (not name.endswith(suffix))
        if "op" in self.keys.get(name, {}) and self.members.get(self._own_names[name]) is not member:
            raise UsageError(f"{self.path}: {self._own_names[name]} and {own_name} both say that they are {name}")
        self.functions[name], self.keys[name], self._own_names[name] = plain_function(function), keys, own_name

    def locate(self, name: str) -> str:
        own_name = self._own_names.get(name, name)
        member = self.members.get(own_name, self.functions.get(name))
        code = getattr(inspect.unwrap(member), "__code__", None) if member else None
        is_here = code is not None and code.co_filename == str(self.path.absolute())
        return f"{self.path}{f':{code.co_firstlineno}' if code and is_here else ''}: {own_name}"

    def line_of(self, error: BaseException) -> str:
        line = where_raised(error, self.path).removeprefix(str(self.path))
        return f" ({self.path.name}{line})" if line else ""


def read_members(path: Path) -> dict[str, Any]:
    """What a file defines or assigns, and not what it imports."""
    own_names = defined_names(path)
    try:
        members = vars(load_module(path))
    except (Exception, SystemExit) as error:
        where = where_raised(error, path)
        raise UsageError(f"{where}: the file cannot be imported: {type(error).__name__}: {error}") from None
    return {name: members[name] for name in own_names if name in members}
