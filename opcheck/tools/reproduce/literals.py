"""Numbers and arrays as source, bit for bit."""

import base64
import math
import textwrap
import zlib
from typing import Any

import numpy as np

from opcheck.cases.tensor_json import has_nan_payload
from opcheck.core import dtypes
from opcheck.core.arrays import Array, dtype_name, number_text

_MOST_WRITTEN_OUT = 512
_WIDTH = 100


def number_source(value: Any, dtype: str = "float64") -> str:
    if isinstance(value, complex):
        real, imaginary = (number_source(part, dtypes.real_part(dtype)) for part in (value.real, value.imag))
        return f"complex({real}, {imaginary})"  # a sum would lose a zero's sign and turn infinity into NaN
    if not isinstance(value, float):
        return repr(value)
    if math.isfinite(value):
        return number_text(value, dtype)
    return "-" * (math.copysign(1, value) < 0) + ("np.nan" if math.isnan(value) else "np.inf")


def dtype_source(name: str, bfloat16_as_bits: bool) -> str:
    if name == "bfloat16":
        return "np.uint16" if bfloat16_as_bits else "ml_dtypes.bfloat16"
    if name in dtypes.LOW:
        return f"ml_dtypes.{name}"
    return "np.bool_" if name == "bool" else f"np.{name}" if hasattr(np, name) else f"np.dtype({name!r})"


def array_source(array: Array, bfloat16_as_bits: bool = False) -> str:
    name = dtype_name(array)
    if name == "bfloat16" and bfloat16_as_bits:
        return f"to_bfloat16({array_source(array.astype(np.float32))})"
    dtype, flat = dtype_source(name, False), np.ascontiguousarray(array).reshape(-1)
    if not flat.size:
        return f"np.zeros({array.shape}, {dtype})"
    is_uniform = flat.size > 4 and flat.tobytes() == flat[:1].tobytes() * flat.size
    if not (is_uniform or flat.size <= _MOST_WRITTEN_OUT) or has_nan_payload(flat):
        packed = "\n".join(textwrap.wrap(base64.b64encode(zlib.compress(flat.tobytes())).decode(), _WIDTH))
        return f'unpack({dtype}, {array.shape}, """\n{packed}\n""")'
    values = flat[:1] if is_uniform else flat
    texts = [number_source(v, name) for v in (values.astype(float) if name in dtypes.FLOATS else values).tolist()]
    if is_uniform:
        return f"np.full({array.shape}, {texts[0]}, {dtype})"
    for length in reversed(array.shape):
        texts = [f"[{', '.join(texts[start : start + length])}]" for start in range(0, len(texts), length)]
    lines = textwrap.wrap(texts[0], _WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
    return "np.array({}, {})".format("\n".join(lines), dtype)
