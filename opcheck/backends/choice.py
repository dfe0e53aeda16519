"""From `--backend`, `--device`, `--python` and `--import` to a backend. Only a kernel's process calls `load`."""

import os
import shutil
import sys
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from opcheck.backends.imports import check_imports, import_all
from opcheck.core.errors import UsageError, unknown

if TYPE_CHECKING:
    from opcheck.backends.base import Backend
    from opcheck.backends.held import ShippedKernels
    from opcheck.backends.kernel_file import KernelFile
    from opcheck.spec.example import Example
    from opcheck.spec.model import Spec

ENTRY_POINT_GROUP = "opcheck.backends"
MODULE = ":MODULE"
# Each with what pip must install for it. The class takes the device's name; that of a `prefix:MODULE` row also takes
# the module's name, and imports it.
BUNDLED = {
    "numpy": ("opcheck.backends.numpy_kernels:NumpyBackend", "numpy"),
    "paddle": ("opcheck.backends.frameworks.paddle_backend:PaddleBackend", "paddlepaddle setuptools"),
    "paddle-composite": ("opcheck.backends.frameworks.paddle_composite:PaddleComposite", "paddlepaddle setuptools"),
    "torch": ("opcheck.backends.frameworks.torch_backend:TorchBackend", "torch"),
    "torch-compile": ("opcheck.backends.frameworks.torch_compile:TorchCompileBackend", "torch"),
    "jax": ("opcheck.backends.frameworks.jax_backend:JaxBackend", "jax"),
    "onnxruntime": ("opcheck.backends.frameworks.onnxruntime_backend:OnnxRuntimeBackend", "onnxruntime onnx"),
    "openvino": ("opcheck.backends.frameworks.openvino_backend:OpenVinoBackend", "openvino onnx"),
    "onnx:MODULE": ("opcheck.backends.frameworks.onnx_module:OnnxModuleBackend", "onnx"),
    "paddle-lite": ("opcheck.backends.frameworks.paddle_lite_backend:PaddleLiteBackend", ""),
    "array-api:MODULE": ("opcheck.backends.frameworks.array_api_backend:for_namespace", ""),
}
# Those that cannot be installed beside opcheck.
_OWN_INTERPRETER = {"paddle-lite": "install paddlelite==2.13rc0 under Python 3.10, and name that with --python"}


@dataclass(frozen=True)
class BackendChoice:
    name: str  # a backend's, or a kernel file's path
    device: str = "cpu"
    python: str | None = None
    answers_to: "tuple[Spec, Example] | None" = field(default=None, compare=False, repr=False)  # a reference file
    shipped: "ShippedKernels | None" = field(default=None, compare=False, repr=False)  # functions in place of a file
    imports: tuple[str, ...] = ()  # modules or files; they come after the framework, and before its device is opened

    @property
    def is_file(self) -> bool:
        return self.shipped is not None or self.name.endswith(".py") or "/" in self.name

    @property
    def is_bundled(self) -> bool:
        return not self.is_file and self._row in BUNDLED

    @property
    def _row(self) -> str:
        prefix, colon, _ = self.name.partition(":")
        return prefix + MODULE if colon and prefix + MODULE in BUNDLED else self.name

    def located(self) -> "BackendChoice":
        """With the interpreter's path. Raises UsageError if that or a file is missing."""
        interpreter = self.python and shutil.which(self.python)
        if self.python is not None and not interpreter:
            raise UsageError(f"--python {self.python}: no such program")
        if self.is_file and not self.shipped and not Path(self.name).is_file():
            raise UsageError(f"--backend {self.name}: no such file")
        check_imports(self.imports)
        # Not resolved: a virtual environment's interpreter is a link, and only the link knows its packages.
        return replace(self, device=self.device.strip().lower(), python=interpreter and os.path.abspath(interpreter))

    def load(self) -> "Backend":
        if self.shipped:
            file = self.shipped.opened().as_file()
            held = self._holding(self._as_candidate(file) if self.answers_to else file)
            held.info = replace(held.info, name=self.name)
            return held
        if self.is_file:
            from opcheck.backends.kernel_file import KernelFile

            file = KernelFile.read(Path(self.name))
            if self.answers_to:
                file = self._as_candidate(file)
            elif runtime := self._runtime_in(file):
                return runtime
            return self._holding(file)
        if self.answers_to:  # a host for many candidates
            from opcheck.backends.candidate.preloading import preload

            preload(self.answers_to[1])
        target, packages = BUNDLED.get(self._row) or (self._plugin(), "")
        home, _, name = target.partition(":")
        module = [self.name.partition(":")[2]] * self._row.endswith(MODULE)
        if not all(part.isidentifier() for one in module for part in one.split(".")):
            raise UsageError(f"--backend {self.name}: expected {self._row}, where MODULE is a Python module's name")
        try:
            kind = getattr(import_module(home), name)
            for framework in module:
                import_module(framework)
            import_all(self.imports)
            backend: Backend = kind(self.device, *module)
        except ModuleNotFoundError as error:
            if module and f"{module[0]}.".startswith(f"{error.name}."):
                raise UsageError(f"--backend {self.name}: {sys.executable} has no module {error.name}") from None
            install = _OWN_INTERPRETER.get(self.name) or f"{sys.executable} -m pip install {packages or error.name}"
            raise UsageError(f"--backend {self.name} needs {error.name}, which is missing: {install}") from None
        except UsageError:
            raise
        except Exception as error:
            raise UsageError(f"--backend {self.name} cannot be loaded: {type(error).__name__}: {error}") from None
        return backend

    def _as_candidate(self, file: "KernelFile") -> "KernelFile":
        from opcheck.backends.candidate.binding import answering_to

        assert self.answers_to is not None
        return answering_to(file, *self.answers_to)

    def _runtime_in(self, file: "KernelFile") -> "Backend | None":
        from opcheck.backends.runtime_file import defined_backend, instance_of, runs_onnx

        if not (kind := defined_backend(file)) and not runs_onnx(file):
            return None
        import_all(self.imports)
        if kind:
            return instance_of(kind, file, self.device)
        try:
            from opcheck.backends.frameworks.onnx_file import OnnxFileBackend
        except ModuleNotFoundError as error:
            install = f"{sys.executable} -m pip install onnx"
            raise UsageError(f"--backend {self.name} needs {error.name}, which is missing: {install}") from None
        return OnnxFileBackend(file, self.device)

    def _holding(self, file: "KernelFile") -> "Backend":
        """The backend that runs a file's kernels."""
        if file.framework in (None, "numpy"):
            from opcheck.backends.file_backend import NumpyFileBackend

            import_all(self.imports)
            return NumpyFileBackend(file, self.device)
        from opcheck.backends.framework_file import FrameworkFileBackend
        from opcheck.backends.frameworks.framework import FrameworkBackend

        framework = BackendChoice(str(file.framework), self.device, imports=self.imports).load()
        assert isinstance(framework, FrameworkBackend)
        return FrameworkFileBackend(file, framework)

    def _plugin(self) -> str:
        from importlib.metadata import entry_points

        plugins = {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}
        if self.name not in plugins:
            raise UsageError(unknown("backend", self.name, [*BUNDLED, *plugins, *map(str, Path().glob("*.py"))]))
        return plugins[self.name]
