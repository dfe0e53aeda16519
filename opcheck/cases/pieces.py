"""A big case of an elementwise op, cut into blocks that are cases in their own right."""

import ast
import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from opcheck.cases.case import GRADIENT_CHECKS, Case, aligned_inputs, call_of
from opcheck.core.arrays import CHUNK, Array, chunks
from opcheck.spec.expression import Expression
from opcheck.spec.model import Spec
from opcheck.spec.shape_functions import Shape
from opcheck.spec.value_functions import REDUCTIONS

Block = tuple[slice, ...]  # of the output


@dataclass(frozen=True)
class Cutting:
    case: Case
    shape: Shape  # of every output
    axes: Mapping[str, range]  # by input, the output's axes along which its own lie
    lengths: Shape  # of a block

    @staticmethod
    def of(spec: Spec, case: Case) -> "Cutting | None":
        """None where a verdict on an element may depend on others."""
        if not judged_by_element(spec):
            return None
        shape, *others = call_of(spec, case).output_shapes().values()
        axes, aligned = {}, aligned_inputs(spec, case)
        for key, array in case.inputs.items():
            is_placed = aligned[key].ndim != array.ndim
            first = call_of(spec, case)[spec.axis_attr or ""] if is_placed else len(shape) - array.ndim
            axes[key] = range(first, first + array.ndim)
        if any(other != shape for other in others) or any(own.start < 0 for own in axes.values()):
            return None
        # Along an axis over which an input is broadcast, its gradient is a sum.
        summed = case.wanted_gradients if case.check in GRADIENT_CHECKS else ()
        spans = [dict(zip(axes[key], case.inputs[key].shape, strict=True)) for key in summed]
        lengths = list(shape)
        for axis, length in enumerate(shape):
            if all(span.get(axis) == length for span in spans):
                lengths[axis] = min(max(CHUNK * length // math.prod(lengths), 1), length)
        return Cutting(case, shape, axes, tuple(lengths))

    def blocks(self) -> Iterator[Block]:
        return itertools.product(*map(chunks, self.shape, self.lengths))

    def part(self, key: str, block: Block) -> Block:
        """What an input, or an output, has of a block."""
        if key not in self.axes:
            return block
        spans = zip(self.axes[key], self.case.inputs[key].shape, strict=True)
        return tuple(slice(0, 1) if length == 1 else block[axis] for axis, length in spans)

    def views(self, tensors: Mapping[str, Array], block: Block) -> dict[str, Array]:
        # Indexing a 0-d array would give a scalar.
        return {key: array[self.part(key, block)] if array.ndim else array for key, array in tensors.items()}

    def piece(self, block: Block) -> Case:
        case = self.case
        inputs, upstream, directions = (self.views(one, block) for one in (case.inputs, case.upstream, case.directions))
        return replace(case, inputs=inputs, upstream=upstream, directions=directions)


def judged_by_element(spec: Spec) -> bool:
    """Whether each element's verdict depends on it alone. An elementwise op's rules may read a whole tensor."""
    if not spec.elementwise or spec.definition.verify or not spec.has_shape_rule:
        return False
    if any(rule.names.intersection(spec.inputs_by_name) for rule in spec.shape_rules.let.values()):
        return False
    rules: list[Expression | None] = [
        *spec.gradient.singular.values(),
        *spec.gradient.stored.values(),
        spec.gradient.floor,
    ]
    for output in spec.outputs:
        accuracy = output.accuracy
        if accuracy.length or accuracy.model in ("sum", "fft"):
            return False
        rules += [output.unjudged, accuracy.scale, accuracy.ulps, accuracy.stored, *accuracy.intermediates]
    return not any(
        rule.helpers
        or rule.functions & REDUCTIONS
        or any(isinstance(node, ast.Subscript) for node in ast.walk(rule.tree))
        for rule in filter(None, rules)
    )
