"""What a sweep of one op and dtype covers: each operand's values, the attributes, and how many inputs that makes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opcheck.cases.exhaustive import allowed_span
from opcheck.cases.limits import Limits
from opcheck.core import dtypes
from opcheck.core.errors import UsageError, unknown
from opcheck.core.spans import Span
from opcheck.spec.model import Spec
from opcheck.spec.records import Input
from opcheck.spec.rules import Call
from opcheck.spec.signature import parse_value

MOST_INPUTS = 2**32  # that --exhaustive goes through
CALL_ELEMENTS = 4096  # about so many are in a call of an op that is not elementwise
EXPECTED = "expected"  # what such an op's errors are plotted against


@dataclass(frozen=True)
class Narrowing:
    """The NAME=VALUE words of the command line, as they apply to one op."""

    attrs: Mapping[str, Any] = field(default_factory=dict)
    bounds: Mapping[str, tuple[float, ...]] = field(default_factory=dict)  # by input: one value, or two ends
    words: tuple[str, ...] = ()

    @staticmethod
    def read(spec: Spec, words: Sequence[str]) -> "Narrowing":
        attrs: dict[str, Any] = {}
        bounds: dict[str, tuple[float, ...]] = {}
        for word in words:
            given, _, value = (part.strip() for part in word.partition("="))
            name = spec.current_name(given, spec.arguments)
            if name in attrs or name in bounds:
                raise UsageError(f"'{name}' is given twice")
            try:
                if name in spec.inputs_by_name:
                    bounds[name] = _bounds(value)
                elif name in spec.attrs_by_name:
                    kind = spec.attrs_by_name[name].kind
                    attrs[name] = parse_value(f"[{value.strip('[]')}]" if kind in ("ints", "floats") else value, kind)
                else:
                    cause = unknown("argument", name, spec.arguments)
                    raise UsageError(f"{cause} ({spec.op} is {spec.prototype.text})")
            except ValueError as error:
                raise UsageError(f"{word}: {error}") from None
        narrowing = Narrowing(attrs, bounds, tuple(words))
        if spec.elementwise:
            narrowing._check_call(spec)
        return narrowing

    def _check_call(self, spec: Spec) -> None:
        for attr in spec.attrs:
            if attr.required and attr.name not in self.attrs:
                raise UsageError(f"{spec.op} has no default for {attr.name}: give {attr.name}=VALUE")
        call = self.call(spec)
        for cause in call.broken_rules().values():
            raise UsageError(f"{spec.op} cannot be swept with these attributes: {cause}")
        if rule := call.unspecified():
            raise UsageError(f"{spec.op} is unspecified where `{rule}`")

    def tensors(self, spec: Spec) -> list[Input]:
        """An optional input is passed only if it is given values."""
        return [tensor for tensor in spec.inputs if not tensor.optional or tensor.name in self.bounds]

    def call(self, spec: Spec) -> Call:
        return Call(spec, {tensor.name: (2,) for tensor in self.tensors(spec)}, self.attrs)


def _bounds(text: str) -> tuple[float, ...]:
    low, colon, high = text.partition(":")
    try:
        if not colon:
            return (float(text),)
        ends = float(low or "-inf"), float(high or "inf")
    except ValueError:
        raise ValueError("give an input one number, or a range such as -1:1") from None
    if not ends[0] <= ends[1]:
        raise ValueError("a range runs from its lower end to its upper end")
    return ends


def why_unsweepable(spec: Spec) -> str | None:
    if not set(spec.dtypes) & set(dtypes.DIFFERENTIABLE):
        return "takes no floats"
    if spec.is_exact and not spec.elementwise:
        return "only moves or selects data, so it has no error to measure"
    if spec.has_lists and spec.elementwise:
        return "has a list of tensors"
    return "has several right answers" if spec.definition.verify else None


@dataclass(frozen=True)
class Operand:
    """An input, or one part of a complex input."""

    input: str
    span: Span
    part: str = ""  # real or imag

    @property
    def name(self) -> str:
        return f"{self.part}({self.input})" if self.part else self.input


@dataclass(frozen=True)
class Domain:
    operands: tuple[Operand, ...]
    narrowing: Narrowing
    count: int
    exhaustive: bool
    of_calls: bool = False  # the op is not elementwise, and `count` is that of its calls
    nonzero: frozenset[str] = frozenset()  # the inputs for which the kernel takes no 0

    @staticmethod
    def of(spec: Spec, dtype: str, limits: Limits, narrowing: Narrowing, samples: int, exhaustive: bool) -> "Domain":
        """If there are no more inputs than `samples`, all of them are tried."""
        if not spec.elementwise:
            size = max((sum(map(math.prod, shapes.values())) for shapes in limits.shapes), default=0)
            plotted = Operand(EXPECTED, Span.whole(dtypes.real_part(dtype)))
            return Domain((plotted,), narrowing, -(-samples // max(size, CALL_ELEMENTS)), False, of_calls=True)
        tensors = narrowing.tensors(spec)
        operands = tuple(one for tensor in tensors for one in _operands(spec, tensor, dtype, limits, narrowing))
        total = math.prod(operand.span.count for operand in operands)
        is_whole = total <= max(samples, MOST_INPUTS * exhaustive)
        return Domain(operands, narrowing, total if is_whole else samples, is_whole, nonzero=limits.nonzero)

    @property
    def chunk(self) -> int:
        """The smallest part of a sweep. Larger ones cost less for each input, but every worker needs some."""
        return 16 if self.of_calls else 2**18 if self.count > 2**24 else 2**16

    @property
    def varied(self) -> list[Operand]:
        return [operand for operand in self.operands if operand.span.count > 1]


def _operands(spec: Spec, tensor: Input, under_test: str, limits: Limits, narrowing: Narrowing) -> Iterator[Operand]:
    dtype = (limits.input_dtypes.get(tensor.name) or tensor.dtypes or (under_test,))[0]
    span = allowed_span(narrowing.call(spec), tensor.name, dtype, limits)
    given = narrowing.bounds.get(tensor.name, ())
    real = span.only(*given) if len(given) == 1 else span.between(*given) if given else span
    if dtype not in dtypes.COMPLEX:
        yield Operand(tensor.name, real)
    else:
        yield Operand(tensor.name, real, "real")
        yield Operand(tensor.name, span.only(0) if len(given) == 1 else real, "imag")
