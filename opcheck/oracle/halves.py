"""A right 16-bit kernel is a float32 kernel that rounds its result, and a few values on the way, to 16 bits.

A spec names those values in `stored` and `gradient_stored`. docs/numerics.md has the derivation.
"""

from typing import Any

import numpy as np

from opcheck.core.arrays import Array, FloatFormat, float_format

SINGLE = float_format("float32")
# One rounding errs by at most eps / 2, with a deviation of about 0.42 of that. So 3 is seven deviations of a sum.
_DEVIATIONS = 3


def works_in_float32(form: FloatFormat, accumulator: FloatFormat) -> bool:
    return form.bits == 16 and accumulator.bits > 16


def with_float32_precision(form: FloatFormat) -> FloatFormat:
    """The range stays, because the result must still fit it."""
    return form._replace(bits=SINGLE.bits, precision=SINGLE.precision, eps=SINGLE.eps)


def independent(norm1: Any, norm2: Any) -> Any:
    """The size that stands for many values which are rounded apart: the worst case of a few, else their quadrature."""
    return np.fmin(norm1, _DEVIATIONS * norm2)


def roundings(stored: Any, form: FloatFormat) -> Array:
    """The error from rounding values of this total size once. A size that is not finite allows nothing."""
    return np.asarray(np.where(np.isfinite(stored), stored, 0) * (form.eps / 2))
