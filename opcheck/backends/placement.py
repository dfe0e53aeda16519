"""Tensors in a kernel's memory: laid out, between guard zones, and compared afterwards with what they held."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np

from opcheck import dtypes
from opcheck.arrays import NUMPY_DTYPES, Array, cast, dtype_name, float_format, integer_range
from opcheck.backends.base import Backend
from opcheck.backends.outcome import Incident
from opcheck.cases.layouts import View, lay_out
from opcheck.spec.shape_functions import Shape

# NaN shows in arithmetic but hides behind fmax and comparisons, where a very large or very negative number shows.
NAN, HIGH, LOW, ZERO = range(4)
_GUARD = 1024  # elements: a block's worth, which also keeps the tensor aligned
_LONGEST_GUARD = 64 * _GUARD


@cache
def poison(dtype: str, kind: int, is_buffer: bool) -> Array:
    """A buffer's differs from an input's, or an overrun that copies one guard zone to another would not show."""
    if kind == ZERO:
        return cast(0, dtype)
    if dtype == "bool":
        return np.asarray((kind == HIGH) != is_buffer)
    if dtype in dtypes.INTEGERS:
        low, high = integer_range(dtype)
        return cast((high // 3 + is_buffer, high - 2 - is_buffer, low + 2 + is_buffer)[kind], dtype)
    part = dtypes.real_part(dtype)
    number = cast((math.nan, 0.3, -0.3)[kind] * float_format(part).largest, part).reshape(1)
    number.view(f"u{number.itemsize}")[0] ^= 0x15 if is_buffer else 0x2A  # a NaN that no arithmetic makes
    return np.tile(number, 2 if dtype in dtypes.COMPLEX else 1).view(NUMPY_DTYPES[dtype]).reshape(())


def same_bits(one: Array, other: Array) -> Array:
    width = f"V{one.itemsize}" if one.itemsize > 8 else f"u{one.itemsize}"
    return np.asarray(one.view(width) == other.view(width))


class Placed:
    """A tensor in the backend's memory, with what its storage held at the start."""

    def __init__(
        self, backend: Backend, values: Array, layout: str | None = None, guards: tuple[Array, Array] | None = None
    ) -> None:
        self.view: View | None = None
        self.shape, self.before, self.guard = values.shape, values, 0
        if layout:
            self.before, self.view = lay_out(values, layout)
        if guards:
            self.guard = min(-(-max(values.size, 1) // _GUARD) * _GUARD, _LONGEST_GUARD)
            front, back = (np.broadcast_to(fill, self.guard) for fill in guards)
            self.before = np.concatenate([front, self.before.reshape(-1), back])
            view = self.view or View(values.shape, _contiguous_strides(values.shape), 0)
            self.view = view._replace(offset=view.offset + self.guard)
        self.storage = backend.tensor(self.before.copy())
        self.tensor = backend.view(self.storage, self.view) if self.view else self.storage

    @staticmethod
    def buffer(backend: Backend, shape: Shape, dtype: str, inside: int, outside: int) -> "Placed":
        guard = poison(dtype, outside, True)
        return Placed(backend, np.broadcast_to(poison(dtype, inside, True), shape), guards=(guard, guard))

    def changes(self, backend: Backend, name: str, may_write: bool) -> Iterator[Incident]:
        now = backend.array(self.storage)
        if now.tobytes() == self.before.tobytes() and tuple(self.tensor.shape) == self.shape:
            return
        if self.view:
            outside = now.copy()
            self.view.of(outside)[...] = self.view.of(self.before)
            if (written := np.flatnonzero(~same_bits(outside, self.before))).size:
                yield self._stray_write(name, written)
                return
        if not may_write:
            yield Incident("mutation", name, f"the input {name} was changed")

    def _stray_write(self, name: str, written: Array) -> Incident:
        end = self.before.size - self.guard
        if written[-1] >= end:
            reach = int(written[-1]) - end + 1
            count = f"{'at least ' * (reach == self.guard)}{reach} element{'s' * (reach != 1)}"
            return Incident("memory", f"past {name}", f"the kernel wrote {count} past the end of {name}")
        if written[0] < self.guard:
            return Incident("memory", f"before {name}", f"the kernel wrote before the start of {name}")
        return Incident("memory", name, f"memory between the elements of the view {name} was overwritten")

    def untouched(self, result: Array) -> Array:
        """For a buffer, the elements that still hold its poison."""
        assert self.view is not None
        if result.shape != self.shape or dtype_name(result) != dtype_name(self.before):
            return np.zeros((), bool)
        return same_bits(result, self.view.of(self.before))


def _contiguous_strides(shape: Shape) -> tuple[int, ...]:
    return tuple(math.prod(max(length, 1) for length in shape[axis + 1 :]) for axis in range(len(shape)))
