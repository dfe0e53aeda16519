"""The values of a dtype in order, numbered from 0, so that any range of them is a range of integers."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, cast, integer_range


@lru_cache(maxsize=2)
def _steps(dtype: np.dtype[Any], size: int) -> Array:
    return np.arange(size).astype(dtype)


@dataclass(frozen=True)
class Span:
    """The values from `first` to `last`. Floats run from the negative NaNs through both zeros to the positive NaNs."""

    dtype: str  # not a complex one
    first: int
    last: int

    @staticmethod
    def whole(dtype: str) -> "Span":
        return Span(dtype, 0, 1 if dtype == "bool" else 256 ** NUMPY_DTYPES[dtype].itemsize - 1)

    @property
    def count(self) -> int:
        return max(self.last - self.first + 1, 0)

    @property
    def is_float(self) -> bool:
        return self.dtype in dtypes.FLOATS

    @property
    def unsigned(self) -> np.dtype[Any]:
        return np.dtype(f"u{NUMPY_DTYPES[self.dtype].itemsize}")

    def values(self, numbers: Array) -> Array:
        return self._flipped(numbers.astype(self.unsigned, copy=False), False).view(NUMPY_DTYPES[self.dtype])

    def run(self, offset: int, size: int) -> Array:
        """So many values in a row. Floats of one sign have their bits in a row too, which saves several passes."""
        start, middle = self.first + offset, 1 << 8 * self.unsigned.itemsize - 1
        steps = _steps(self.unsigned, size)
        if not self.is_float or start < middle < start + size:
            return self.values(steps + self.unsigned.type(start))
        number = self.unsigned.type
        bits = number(2 * middle - 1 - start) - steps if start < middle else number(start - middle) + steps
        return np.asarray(bits.view(NUMPY_DTYPES[self.dtype]))

    def numbers(self, values: Any) -> Array:
        """Those of the nearest values of the dtype."""
        return self._flipped(cast(values, self.dtype).reshape(-1).view(self.unsigned), True)

    def ends(self) -> tuple[float, float]:
        low, high = self.values(np.array([self.first, self.last], self.unsigned)).astype(np.float64).tolist()
        return low, high

    def _flipped(self, bits: Array, from_values: bool) -> Array:
        shift = 8 * bits.itemsize - 1
        sign = self.unsigned.type(1 << shift)
        if not self.is_float:
            return bits ^ sign if self.dtype in dtypes.SIGNED else bits
        # A negative float has all its bits flipped, and a positive one its sign.
        mask = (bits if from_values else ~bits).view(f"i{bits.itemsize}") >> shift
        return np.asarray(bits ^ (mask.view(self.unsigned) | sign))

    def between(self, low: float, high: float) -> "Span":
        """Those of its values that compare as inside a range, which NaN never does."""
        if self.is_float:
            first, last = self._inside(low, 1), self._inside(high, -1)
        else:
            least, most = integer_range(self.dtype)
            first, last = math.ceil(min(max(low, least), most + 1)), math.floor(max(min(high, most), least - 1))
            first, last = first - least, last - least
        return replace(self, first=max(self.first, first), last=min(self.last, last))

    def only(self, value: float) -> "Span":
        """The value that is nearest to one, if the span has it."""
        if not self.is_float:
            return self.between(value, value)
        number = int(self.numbers(value)[0])
        return replace(self, first=max(self.first, number), last=min(self.last, number))

    def _inside(self, end: float, inwards: int) -> int:
        nearest = float(cast(end, self.dtype))
        is_outside = (end - nearest) * inwards > 0
        if nearest == 0:  # both zeros are inside, or neither is
            nearest = math.copysign(0, inwards if is_outside else -inwards)
        return int(self.numbers(nearest)[0]) + inwards * is_outside
