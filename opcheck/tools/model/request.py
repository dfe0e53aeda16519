"""What `opcheck model` is asked for, beside the checking flags that a `Job` holds."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from opcheck.cases.limits import Shapes

ShowProgress = Callable[[int, int | None, str], None]  # calls done, their total if it is known, and a line of text


class Site(NamedTuple):
    call: str  # such as aten.gelu.default or Gelu
    where: str  # the module's path, or the node's name
    backward: bool = False
    arguments: str = ""  # their dtypes and shapes, in words

    def __str__(self) -> str:
        return f"{self.call} in {'the backward of ' * self.backward}{self.where}"


@dataclass(frozen=True)
class ModelRequest:
    path: Path
    train: bool = False
    autocast: str | None = None
    inputs: Path | None = None  # an ONNX model's
    shapes: Shapes = ()
    save_workload: Path | None = None

    @property
    def is_onnx(self) -> bool:
        return self.path.suffix.lower() == ".onnx"

    @property
    def usual_backend(self) -> str:
        return "onnxruntime" if self.is_onnx else "torch"
