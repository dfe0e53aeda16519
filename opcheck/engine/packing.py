"""An outcome as plain data. Each crosses in a message of its own, where naming a class costs more than the values."""

from typing import Any

import numpy as np

from opcheck.backends.outcome import Outcome
from opcheck.core.arrays import NUMPY_DTYPES, dtype_name
from opcheck.core.channel import LARGE_BYTES

Packed = tuple[Any, ...]


def packed(outcome: Outcome) -> Packed:
    state = outcome.__getstate__()
    arrays = [
        (key, dtype_name(array), array.shape, array.tobytes()) if array.nbytes < LARGE_BYTES else (key, "", (), array)
        for key, array in state.pop("outputs", {}).items()
    ]
    return arrays, state


def unpacked(message: Packed) -> Outcome:
    arrays, state = message
    outputs = {key: np.ndarray(shape, NUMPY_DTYPES[name], data) if name else data for key, name, shape, data in arrays}
    return Outcome(outputs=outputs, **state)
