"""The measurement of several ops in a row, whose intermediates are rounded at random."""

import numpy as np

from opcheck.core.arrays import Array
from opcheck.oracle.measured.measurement import Measurement


def is_setting(array: Array) -> bool:
    """Whole numbers and infinities, as in a mask or an exponent. Moved, they would excuse every element."""
    return array.dtype.kind == "f" and np.array_equal(array, np.rint(array))


class PartMeasurement(Measurement):
    def _overflows(self) -> None:
        """With every sign made positive a chain of sums would overflow everywhere, and nothing would be judged."""
