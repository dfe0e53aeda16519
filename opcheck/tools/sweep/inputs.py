"""The inputs of a sweep, by their place in it. They depend on the seed, and not on the worker or the shard."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from opcheck.cases.limits import without_zeros
from opcheck.cases.values import special_values
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, cast, dtype_name, float_format
from opcheck.core.spans import Span
from opcheck.tools.sweep.domain import Domain, Operand

_PATTERNS, _ORDINARY, _SPECIAL, _TIED = range(4)


@dataclass(frozen=True)
class Piece:
    start: int
    inputs: dict[str, Array]  # flat, and of one length

    @property
    def size(self) -> int:
        return next(iter(self.inputs.values())).size

    def cut(self, start: int, stop: int) -> "Piece":
        return Piece(self.start + start, {name: values[start:stop] for name, values in self.inputs.items()})

    def of(self, operand: Operand) -> Array:
        values = self.inputs[operand.input]
        return getattr(values, operand.part) if operand.part else values


class Source:
    def __init__(self, domain: Domain, seed: str) -> None:
        self._domain, self._seed = domain, zlib.crc32(seed.encode())
        numbers = [value for value in domain.narrowing.attrs.values() if isinstance(value, float)]
        self._landmarks = [] if domain.exhaustive else [_landmarks(one.span, numbers) for one in domain.operands]

    def chunk(self, start: int) -> Piece:
        domain = self._domain
        size = min(domain.chunk, domain.count - start)
        columns = self._counted(start, size) if domain.exhaustive else self._drawn(start, size)
        inputs: dict[str, Array] = {}
        for operand, values in zip(domain.operands, columns, strict=True):
            # IEEE 754 lets fmin or pow treat a signalling NaN unlike a quiet one, and specs do not tell them apart.
            values = with_plain_nans(values) if len(domain.operands) > 1 and operand.span.is_float else values
            if operand.part:
                empty = np.empty(size, NUMPY_DTYPES[dtypes.complex_of(operand.span.dtype)])
                setattr(inputs.setdefault(operand.input, empty), operand.part, values)
            else:
                inputs[operand.input] = values
        return Piece(start, {k: without_zeros(v) if k in domain.nonzero else v for k, v in inputs.items()})

    def _counted(self, start: int, size: int) -> list[Array]:
        """The last operand moves fastest."""
        columns, stride = [], self._domain.count
        for span in (operand.span for operand in self._domain.operands):
            stride //= span.count
            if span.count == self._domain.count:
                columns.append(span.run(start, size))
            else:
                places = np.arange(start, start + size, dtype=np.uint64)
                columns.append(span.values(places // stride % span.count + span.first))
        return columns

    def _drawn(self, start: int, size: int) -> list[Array]:
        rng = np.random.default_rng([self._seed, start])
        operands = self._domain.operands
        # Mostly all operands are of one kind; in a quarter of the inputs each is of its own.
        shared = rng.choice([_PATTERNS] * 3 + [_ORDINARY] * 3 + [_SPECIAL] * 2, size)
        is_mixed = rng.random(size) < 0.25
        columns: list[Array] = []
        for operand, landmarks in zip(operands, self._landmarks, strict=True):
            span = operand.span
            numbers = rng.integers(span.first, span.last, size, span.unsigned, endpoint=True)
            if span.count > 1 and span.dtype != "bool":
                kinds = np.where(is_mixed, rng.integers(0, _TIED + 1, size), shared)
                centres = {_SPECIAL: rng.choice(landmarks, size)}
                # Near an earlier operand or its negative, where differences cancel.
                for other, column in zip(operands, columns, strict=False):
                    if span.is_float and other.span.dtype == span.dtype and other.part == operand.part:
                        centres[_TIED] = np.where(rng.random(size) < 0.5, column, ~column)
                drawn = {kind: _near(rng, span, middle) for kind, middle in centres.items()}
                for kind, own in (drawn | {_ORDINARY: _ordinary(rng, span, size)}).items():
                    numbers = np.where((kinds == kind) & (own >= span.first) & (own <= span.last), own, numbers)
            columns.append(numbers)
        columns = columns if start else _with_pairings(operands, columns)
        return [operand.span.values(numbers) for operand, numbers in zip(operands, columns, strict=True)]


def with_plain_nans(values: Array) -> Array:
    """Of real values."""
    return np.where(values != values, cast(math.nan, dtype_name(values)), values)


def _within(span: Span, values: Array) -> Array:
    numbers = span.numbers(values)
    inside = numbers[(numbers >= span.first) & (numbers <= span.last)]
    return np.asarray(np.unique(np.concatenate([inside, np.array([span.first, span.last], span.unsigned)])))


def _landmarks(span: Span, attributes: Sequence[float]) -> Array:
    """Where functions have zeros, poles and kinks, and where kernels change their method."""
    if not span.is_float:
        return _within(span, special_values(span.dtype))
    forms = (float_format(span.dtype), float_format("float32"))
    limits = [end for form in forms for end in (form.largest, form.smallest_normal, form.smallest_subnormal, form.eps)]
    sizes = [*limits, *map(math.sqrt, limits), *(math.log(end) / by for end in limits for by in (1, 2))]
    sizes += [*np.arange(0, 21), *np.arange(0.5, 8), *(np.arange(1, 17) * math.pi / 4), 1e3 * math.pi, 1e6 * math.pi]
    sizes += [*(2.0**power for power in (-3, -2, 23, 24, 31, 52, 53, 63)), math.log(2), math.sqrt(0.5), math.inf]
    sizes += [*attributes, *[0, 1] * 6]
    numbers = span.numbers([*sizes, *(-float(size) for size in sizes)])
    return np.append(_within(span, np.zeros(0)), numbers[(numbers >= span.first) & (numbers <= span.last)])


def _near(rng: np.random.Generator, span: Span, centres: Array) -> Array:
    """From no step to about a binade away, each order of magnitude as likely as another."""
    reach = float_format(span.dtype).precision if span.is_float else 4
    steps = np.exp2(rng.uniform(-1, reach, centres.size)).astype(span.unsigned)
    return np.asarray(np.where(rng.random(centres.size) < 0.5, centres + steps, centres - steps))


def _ordinary(rng: np.random.Generator, span: Span, size: int) -> Array:
    low, high = span.ends()
    reach = rng.choice([1, 4, 16, 128], size)
    uniform = rng.uniform(-1, 1, size) * reach
    if not span.is_float:
        return span.numbers(uniform.astype(np.int64))
    values = np.where(rng.random(size) < 0.75, uniform, np.sign(uniform) * np.exp2(rng.uniform(-30, 30, size)))
    if math.isfinite(high - low):
        values = np.where((values >= low) & (values <= high), values, rng.uniform(low, high, size))
    return span.numbers(values)


def _with_pairings(operands: Sequence[Operand], columns: list[Array]) -> list[Array]:
    """The first chunk opens with every combination of special values, as far as half of it holds them."""
    specials = [_within(operand.span, special_values(operand.span.dtype)) for operand in operands]
    total = math.prod(map(len, specials))
    count = min(total, len(columns[0]) // 2)
    places = np.unravel_index(np.linspace(0, total - 1, count).round().astype(np.int64), [*map(len, specials)])
    for column, own, chosen in zip(columns, specials, places, strict=True):
        column[:count] = own[chosen]
    return columns
