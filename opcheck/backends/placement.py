"""Tensors in a kernel's memory: laid out, between guard zones, and compared afterwards with what they held."""

import math
from functools import cache

import numpy as np

from opcheck.backends.base import Backend
from opcheck.backends.outcome import Incident
from opcheck.cases.layouts import View, lay_out
from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, cast, dtype_name, float_format, integer_range
from opcheck.core.periods import fill_periodically, is_periodic
from opcheck.spec.shape_functions import Shape

# NaN shows in arithmetic but hides behind fmax and comparisons, where a very large or very negative number shows.
NAN, HIGH, LOW, ZERO = range(4)
_GUARD = 1024  # elements: a block's worth, which also keeps the tensor aligned
_LONGEST_GUARD = 64 * _GUARD


@cache
def poison(dtype: str, kind: int, is_buffer: bool) -> Array:
    """The value that fills a guard zone. Buffers and inputs differ, so that copying one zone to another shows."""
    if kind == ZERO:
        return cast(0, dtype)
    if dtype == "bool":
        return np.asarray((kind == HIGH) != is_buffer)
    if dtype in dtypes.INTEGERS:
        low, high = integer_range(dtype)
        return cast((high // 3 + is_buffer, high - 2 - is_buffer, low + 2 + is_buffer)[kind], dtype)
    if dtype in dtypes.LOW_FLOATS:  # which have no NaNs to spare
        return cast((math.nan, 0.5, -0.5)[kind] * float_format(dtype).largest / (1 + is_buffer), dtype)
    part = dtypes.real_part(dtype)
    number = cast((math.nan, 0.3, -0.3)[kind] * float_format(part).largest, part).reshape(1)
    number.view(f"u{number.itemsize}")[:] ^= np.uint8(0x15 if is_buffer else 0x2A)  # a NaN that no arithmetic makes
    return np.tile(number, 2 if dtype in dtypes.COMPLEX else 1).view(NUMPY_DTYPES[dtype]).reshape(())


def guard_length(size: int) -> int:
    return min(-(-max(size, 1) // _GUARD) * _GUARD, _LONGEST_GUARD)


def same_bits(one: Array, other: Array) -> Array:
    width = f"V{one.itemsize}" if one.itemsize > 8 else f"u{one.itemsize}"
    return np.asarray(one.view(width) == other.view(width))


class Placed:
    """A tensor in the backend's memory, with what its storage held at the start."""

    def __init__(
        self,
        backend: Backend,
        values: Array,
        layout: str | None = None,
        guards: tuple[Array, Array] | None = None,
        shape: Shape | None = None,
    ) -> None:
        """The values repeat to fill `shape`, where that is given."""
        self.shape = values.shape if shape is None else shape
        self._held, self._guards = values, guards
        self._filling = values
        self._size = math.prod(self.shape)  # of the storage, less its guard zones
        self._layout: View | None = None
        if not (layout or guards or shape):
            self.storage = self.tensor = backend.tensor(values.copy())
            return
        if layout:
            self._held, self._layout = lay_out(np.resize(values, shape) if shape else values, layout)
            self._size = self._held.size
        self._guard = guard_length(self._size) if guards else 0
        block = np.empty(self._size + 2 * self._guard, values.dtype)
        fill_periodically(block[self._guard : self._guard + self._size], self._held)
        if guards:
            block[: self._guard], block[-self._guard :] = guards
        if not (layout or guards):
            self.storage = self.tensor = backend.tensor(block.reshape(self.shape))
            return
        view = self._layout or View(self.shape, contiguous_strides(self.shape), 0)
        self.storage = backend.tensor(block)
        self.tensor = backend.view(self.storage, view._replace(offset=view.offset + self._guard))

    @staticmethod
    def buffer(backend: Backend, shape: Shape, dtype: str, inside: int, outside: int, layout: str | None) -> "Placed":
        guard = poison(dtype, outside, True)
        return Placed(backend, poison(dtype, inside, True), layout, (guard, guard), shape)

    def release(self) -> None:
        """Frees the tensor. `untouched` still works."""
        self.storage = self.tensor = None
        self._held = self._filling

    def change(self, backend: Backend, name: str, may_write: bool) -> Incident | None:
        now = backend.array(self.storage)
        if self._guards:
            if overrun := self._write_to_guards(name, now[: self._guard], now[-self._guard :]):
                return overrun
            now = now[self._guard : -self._guard]
        if may_write and not self._layout:
            return None
        if now.size == self._size and is_periodic(now, self._held) and tuple(self.tensor.shape) == self.shape:
            return None
        if self._layout and now.shape == self._held.shape:
            outside = now.copy()
            self._layout.of(outside)[...] = self._layout.of(self._held)
            if not is_periodic(outside, self._held):
                return Incident("memory", name, f"memory between the elements of the view {name} was overwritten")
        return None if may_write else Incident("mutation", name, f"the input {name} was changed")

    def _write_to_guards(self, name: str, front: Array, back: Array) -> Incident | None:
        assert self._guards is not None
        if back.tobytes() != self._guards[1].tobytes() * self._guard:
            reach = int(np.flatnonzero(~same_bits(back, self._guards[1]))[-1]) + 1
            count = f"{'at least ' * (reach == self._guard)}{reach} element{'s' * (reach != 1)}"
            return Incident("memory", f"past {name}", f"the kernel wrote {count} past the end of {name}")
        if front.tobytes() != self._guards[0].tobytes() * self._guard:
            return Incident("memory", f"before {name}", f"the kernel wrote before the start of {name}")
        return None

    def untouched(self, result: Array) -> Array:
        """For a buffer, the elements that still hold its poison."""
        if result.shape != self.shape or dtype_name(result) != dtype_name(self._held):
            return np.zeros((), bool)
        return same_bits(result, self._filling)


def contiguous_strides(shape: Shape) -> tuple[int, ...]:
    return tuple(math.prod(max(length, 1) for length in shape[axis + 1 :]) for axis in range(len(shape)))
