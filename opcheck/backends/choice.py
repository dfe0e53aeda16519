"""From the value of `--backend` to a backend. Only a kernel's process calls `load`."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from opcheck.errors import UsageError, unknown

if TYPE_CHECKING:
    from opcheck.backends.base import Backend

BUNDLED = {
    "numpy": "opcheck.backends.numpy_kernels:NumpyBackend",
    "paddle": "opcheck.backends.paddle_backend:PaddleBackend",
}


@dataclass(frozen=True)
class BackendChoice:
    name: str  # a backend's, or a kernel file's path

    @property
    def is_file(self) -> bool:
        return self.name not in BUNDLED

    @staticmethod
    def parse(text: str) -> "BackendChoice":
        if text in BUNDLED or Path(text).is_file():
            return BackendChoice(text)
        if text.endswith(".py") or "/" in text:
            raise UsageError(f"--backend {text}: no such file")
        raise UsageError(unknown("backend", text, [*BUNDLED, *map(str, Path().glob("*.py"))]))

    def load(self) -> "Backend":
        if self.is_file:
            from opcheck.backends.kernel_file import KernelFile

            return KernelFile(Path(self.name))
        module, _, name = BUNDLED[self.name].partition(":")
        backend: Backend = getattr(import_module(module), name)()
        return backend
