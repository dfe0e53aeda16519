"""From `--backend`, `--device` and `--python` to a backend. Only a kernel's process calls `load`."""

import os
import shutil
import sys
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from opcheck.errors import UsageError, unknown

if TYPE_CHECKING:
    from opcheck.backends.base import Backend
    from opcheck.backends.held import Parcel
    from opcheck.backends.kernel_file import KernelFile
    from opcheck.spec.model import Spec

ENTRY_POINT_GROUP = "opcheck.backends"
# Each with what pip must install for it.
BUNDLED = {
    "numpy": ("opcheck.backends.numpy_kernels:NumpyBackend", "numpy"),
    "paddle": ("opcheck.backends.frameworks.paddle_backend:PaddleBackend", "paddlepaddle setuptools"),
    "paddle-composite": ("opcheck.backends.frameworks.paddle_composite:PaddleComposite", "paddlepaddle setuptools"),
    "torch": ("opcheck.backends.frameworks.torch_backend:TorchBackend", "torch"),
    "jax": ("opcheck.backends.frameworks.jax_backend:JaxBackend", "jax"),
    "onnxruntime": ("opcheck.backends.frameworks.onnx_backend:OnnxRuntimeBackend", "onnxruntime onnx"),
}


@dataclass(frozen=True)
class BackendChoice:
    name: str  # a backend's, or a kernel file's path
    device: str = "cpu"
    python: str | None = None
    answers_to: "Spec | None" = field(default=None, compare=False, repr=False)  # one made up from a reference file
    parcel: "Parcel | None" = field(default=None, compare=False, repr=False)  # functions in place of a file

    @property
    def is_file(self) -> bool:
        return self.parcel is not None or self.name.endswith(".py") or "/" in self.name

    @staticmethod
    def parse(name: str, device: str, python: str | None) -> "BackendChoice":
        interpreter = python and shutil.which(python)
        if python is not None and not interpreter:
            raise UsageError(f"--python {python}: no such program")
        # Not resolved: a virtual environment's interpreter is a link, and only the link knows its packages.
        choice = BackendChoice(name, device.strip().lower(), interpreter and os.path.abspath(interpreter))
        if choice.is_file and not Path(name).is_file():
            raise UsageError(f"--backend {name}: no such file")
        return choice

    def load(self) -> "Backend":
        if self.parcel:
            held = self._holding(self.parcel.opened().as_file())
            held.info = replace(held.info, name=self.name)
            return held
        if self.is_file:
            from opcheck.backends.kernel_file import KernelFile

            file = KernelFile.read(Path(self.name))
            if self.answers_to:
                from opcheck.specless.candidate import answering_to

                file = answering_to(file, self.answers_to)
            return self._holding(file)
        target, packages = BUNDLED.get(self.name) or (self._plugin(), None)
        module, _, name = target.partition(":")
        try:
            backend: Backend = getattr(import_module(module), name)(self.device)
        except ModuleNotFoundError as error:
            install = f"{sys.executable} -m pip install {packages or error.name}"
            raise UsageError(f"--backend {self.name} needs {error.name}, which is missing: {install}") from None
        except UsageError:
            raise
        except Exception as error:
            raise UsageError(f"--backend {self.name} cannot be loaded: {type(error).__name__}: {error}") from None
        return backend

    def _holding(self, file: "KernelFile") -> "Backend":
        """The backend that runs a file's kernels."""
        if file.framework in (None, "numpy"):
            from opcheck.backends.file_backend import NumpyFileBackend

            return NumpyFileBackend(file, self.device)
        from opcheck.backends.framework_file import FrameworkFileBackend
        from opcheck.backends.frameworks.framework import FrameworkBackend

        framework = BackendChoice(str(file.framework), self.device).load()
        assert isinstance(framework, FrameworkBackend)
        return FrameworkFileBackend(file, framework)

    def _plugin(self) -> str:
        from importlib.metadata import entry_points

        plugins = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
        if self.name not in plugins:
            raise UsageError(unknown("backend", self.name, [*BUNDLED, *plugins, *map(str, Path().glob("*.py"))]))
        return plugins[self.name]
