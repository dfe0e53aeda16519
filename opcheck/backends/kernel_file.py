"""A user's file of kernels: which functions it has, and what it says of them."""

import inspect
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opcheck.backends.frameworks.callables import plain_function
from opcheck.backends.tracebacks import kernel_frames
from opcheck.core.declaration import undescribed
from opcheck.core.errors import UsageError, unknown
from opcheck.core.source_files import load_module, names_used_by_others, read_members, where_raised

FRAMEWORKS = ("numpy", "torch", "paddle", "jax")
RUN_ONNX = "run_onnx"


@dataclass
class KernelFile:
    path: Path
    version: str  # empty where the kernels come from no file
    framework: str | None = None  # as the file names it
    members: Mapping[str, Any] = field(default_factory=dict)  # all that it defines itself
    functions: dict[str, Callable[..., Any]] = field(default_factory=dict)  # by the names that they stand for
    keys: dict[str, dict[str, Any]] = field(default_factory=dict)  # of `@opcheck.kernel`, by the same names
    observer: Callable[[Any], dict[str, Any]] | None = None  # `Backend.observed`, for a candidate
    own_names: dict[str, str] = field(default_factory=dict)  # the file's, by the same names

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
        if "op" in self.keys.get(name, {}) and self.members.get(self.own_names[name]) is not member:
            raise UsageError(f"{self.path}: {self.own_names[name]} and {own_name} both say that they are {name}")
        self.functions[name], self.keys[name], self.own_names[name] = plain_function(function), keys, own_name

    def imported_names(self) -> list[str]:
        """Those of functions, which never count as the file's kernels."""
        module = vars(load_module(self.path)) if self.version else {}
        return [name for name, member in module.items() if name not in self.members and callable(member)]

    def helpers(self) -> list[str]:
        """The functions that the file's other functions call, unless `__all__` or a decorator makes them kernels."""
        if not self.version or "__all__" in self.members:
            return []
        used = names_used_by_others(self.path)
        return [name for name in self.functions if name in used and not self.keys[name]]

    def own_name(self, name: str) -> str:
        """What the file calls the function that stands for this name."""
        return self.own_names.get(name, name)

    def locate(self, name: str) -> str:
        own_name = self.own_name(name)
        member = self.members.get(own_name, self.functions.get(name))
        code = getattr(inspect.unwrap(member), "__code__", None) if member else None
        is_here = code is not None and code.co_filename == str(self.path.absolute())
        return f"{self.path}{f':{code.co_firstlineno}' if code and is_here else ''}: {own_name}"

    def line_of(self, error: BaseException) -> str:
        """The kernel file's line, and the innermost frame too if that lies elsewhere."""
        line, frames = where_raised(error, self.path).removeprefix(str(self.path)), kernel_frames(error)
        places = [f"{self.path.name}{line}"] * bool(line)
        if frames and (last := frames[-1]).filename != str(self.path.absolute()):
            places.append(f"from {Path(last.filename).name}:{last.lineno} in {last.name}")
        return f" ({', '.join(places)})" if places else ""
