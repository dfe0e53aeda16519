"""The computed calls of ONNX. A tensor is a NumPy array, or a `Described` where only shapes are inferred."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opcheck.spec.shape_functions import Declared

Node = Callable[..., Any]
Ints = tuple[int, ...]
Arguments = dict[str, Any]


@dataclass(frozen=True)
class Described:
    """Stands in for an array where only what is known of its shape is wanted."""

    dtype: np.dtype[Any]
    shape: Declared

    def conj(self) -> "Described":
        return self

    def copy(self) -> "Described":
        return self


@dataclass(frozen=True)
class Step:
    """A node that is yet to run. As another node's input it joins that one's model, where a runtime may fuse them."""

    op_type: str
    inputs: tuple[Any, ...]
    attrs: Arguments = field(default_factory=dict)

    @property
    def steps(self) -> list["Step"]:
        return [self, *(step for one in self.inputs if isinstance(one, Step) for step in one.steps)]

    @property
    def is_described(self) -> bool:
        return any(isinstance(one, Described) for step in self.steps for one in step.inputs)


def ints(values: Any) -> Any:
    return np.array(values, np.int64)


def int64(index: Any, *more: int) -> Any:
    """Indices as int64, with more axes at the end."""
    shape = (*index.shape, *more)
    return Described(np.dtype(np.int64), shape) if isinstance(index, Described) else ints(index).reshape(shape)
