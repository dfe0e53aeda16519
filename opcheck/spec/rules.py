"""A spec's rules applied to one call: is it valid, and what shapes and dtypes come out."""

from collections.abc import Mapping
from typing import Any

from opcheck.core import dtypes
from opcheck.core.errors import UsageError, unknown
from opcheck.spec.expression import Expression, Scope
from opcheck.spec.model import Spec, keyed
from opcheck.spec.shape_functions import SHAPE_FUNCTIONS, Shape, ShapeError, UnknownLength, is_known
from opcheck.spec.value_functions import DTYPE_FUNCTIONS

# What a rule raises when an earlier requirement, on which it relies, is broken.
MISFITS = (ShapeError, IndexError, ZeroDivisionError)
_WHOLE = frozenset((int, bool, UnknownLength))
_DTYPE_NAMES = {name: name for name in dtypes.KNOWN}


def evaluate(expression: Expression, scope: Scope) -> Any:
    """MISFITS mean that the call is invalid. Any other error is a mistake in the spec."""
    try:
        return expression(scope)
    except (*MISFITS, UsageError):
        raise
    except Exception as error:
        raise UsageError(f"{expression.origin}: `{expression}` fails: {error}") from None


class Call(Scope):
    """The shapes and attributes of one call, as the scope of a spec's shape expressions."""

    def __init__(self, spec: Spec, shapes: Mapping[str, Shape], attrs: Mapping[str, Any]) -> None:
        super().__init__(SHAPE_FUNCTIONS, spec.arguments_of(shapes, attrs))
        self.spec = spec
        self._output_shapes: dict[str, Shape] | None = None

    def __missing__(self, name: str) -> Any:
        self[name] = evaluate(self.spec.shape_rules.let[name], self)
        return self[name]

    def holds(self, expression: Expression) -> bool | None:
        """None where the expression makes no sense for these shapes."""
        try:
            return bool(evaluate(expression, self))
        except MISFITS:
            return None

    def unspecified(self) -> Expression | None:
        return next(filter(self.holds, self.spec.shape_rules.unspecified), None)

    def broken_rules(self) -> dict[str, str]:
        """For each requirement that the call breaks, a sentence that says so."""
        broken = {}
        for attr in self.spec.attrs:
            if attr.kind == "str" and attr.choices and self[attr.name] not in (*attr.choices, attr.default):
                broken[attr.name] = unknown(attr.name, self[attr.name], attr.choices)
        for rule in self.spec.shape_rules.requires:
            holds = self.holds(rule)
            if holds is False or (holds is None and not broken):
                broken[rule.source] = f"it requires `{rule}`"
        if not broken:
            try:
                self.output_shapes()
            except MISFITS as error:
                broken[str(error).partition(",")[0][:15]] = str(error)
        return broken

    def is_valid(self) -> bool:
        return not self.unspecified() and not self.broken_rules()

    def output_shapes(self) -> dict[str, Shape]:
        if self._output_shapes is None:
            shapes: dict[str, Shape] = {}
            for output in self.spec.outputs:
                if output.shape:
                    shapes |= checked_shapes(output.shape, keyed(output, evaluate(output.shape, self)))
            self._output_shapes = shapes
        return self._output_shapes

    def known_shapes(self) -> list[Shape]:
        """Those of the outputs in which no length depends on values."""
        return [shape for shape in self.output_shapes().values() if is_known(shape)]

    def value_range(self, key: str) -> tuple[Any, Any] | None:
        """Each end is a number, or a list with one for each position along the last axis, or each member of a list."""
        tensor = self.spec.input(key)
        if not tensor.range:
            return None
        low, high = (evaluate(end, self) for end in tensor.range)
        if tensor.is_list:
            member = int(key.partition(".")[2])
            low, high = (end[member] if isinstance(end, tuple) else end for end in (low, high))
        if low is None or high is None:  # in this call any value is valid
            return None
        for end in (low, high):
            if isinstance(end, tuple) and keyed(tensor, self[tensor.name])[key][-1:] != (len(end),):
                raise ShapeError(f"the last axis of {key} must have the length {len(end)}")
        return low, high

    def is_sentinel(self, key: str, values: Any) -> Any:
        rule = self.spec.input(key).sentinel
        return values == evaluate(rule, self) if rule else False


def checked_shapes(rule: Expression, shapes: dict[str, Any]) -> dict[str, Shape]:
    for shape in shapes.values():
        if not isinstance(shape, tuple) or not _WHOLE.issuperset(map(type, shape)):
            raise UsageError(f"{rule.origin}: `{rule}` gives {shape!r}, which is not a list of integers")
        if shape and min(shape) < 0:
            raise ShapeError(f"no length may be negative, and `{rule}` gives {list(shape)}")
    return shapes


def output_dtype(spec: Spec, rule: Expression, dtype: str, names: Mapping[str, Any]) -> str:
    """`dtype` is that of the data inputs; `names` has the attributes and the other inputs' dtypes."""
    known = {**_DTYPE_NAMES, **names, **dict.fromkeys(spec.data_inputs, dtype)}
    result = evaluate(rule, Scope(DTYPE_FUNCTIONS, known))
    if result not in dtypes.KNOWN:
        raise UsageError(f"{rule.origin}: `{rule}` gives {result!r}, which is not a dtype")
    return str(result)
