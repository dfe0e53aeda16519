"""The shape rule of a reference that has no spec: the shapes that it returns."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES
from opcheck.core.errors import OutsideDomainError, one_line
from opcheck.spec.example import Example
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.loaded_example import LoadedExample
from opcheck.spec.shape_functions import Shape, ShapeError


@dataclass(frozen=True, kw_only=True)
class MeasuredShape(Expression):
    example: Example
    position: int  # among the outputs

    def __call__(self, scope: Scope) -> Any:
        example = self.example
        shapes = {name: scope[name] for name in example.inputs}
        attrs = {label: scope[label] for label in example.arguments}
        if rows := _rows_of_the_example(example, shapes, attrs):
            return (rows, *example.row_shapes[self.position])
        loaded = LoadedExample.of(example)
        if (key := loaded.call_key(shapes, attrs)) not in loaded.output_shapes:
            run_on_plain_values(loaded, shapes, attrs)
        return loaded.output_shapes[key][self.position]


def _rows_of_the_example(example: Example, shapes: dict[str, Shape], attrs: dict[str, Any]) -> int | None:
    """If the call is the example with any number of rows. That many may be too costly to run."""
    counts = {shapes[name][:1] for name in example.rows}
    own = example.shapes_at(example.point)
    with_own_rows = shapes | {name: (own[name][0], *shapes[name][1:]) for name in example.rows}
    is_alike = len(counts) == 1 and example.point_of(with_own_rows, attrs) == example.point
    return sum(counts.pop()) if is_alike else None


def run_on_plain_values(loaded: LoadedExample, shapes: dict[str, Shape], attrs: dict[str, Any]) -> None:
    """On values that say nothing of any case. Zero is the safest index, and the identity the safest matrix."""
    example = loaded.example
    plain = {name: np.zeros(shapes[name], NUMPY_DTYPES[dtype]) for name, dtype in example.inputs.items()}
    for name, array in plain.items():
        if example.inputs[name] in dtypes.INEXACT and array.ndim > 1:
            np.einsum("...ii->...i", array[..., : min(array.shape[-2:]), : min(array.shape[-2:])])[...] = 1
    with ExitStack() as stack:
        if example.framework == "torch":
            from opcheck.core.torch_tensors import one_thread

            stack.enter_context(one_thread())
        try:
            loaded.results(plain, attrs)
        except OutsideDomainError as error:
            own = loaded.own_inputs(example.point_of(shapes, attrs), 0)
            try:
                loaded.results({name: np.resize(own[name], shape) for name, shape in shapes.items()}, attrs)
            except OutsideDomainError:
                raise ShapeError(f"the reference refuses it: {one_line(str(error))}") from None
