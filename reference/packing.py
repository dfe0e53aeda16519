"""Codes of a few bits, packed into bytes: in one stream, and in the blocks of GGUF files."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opcheck.core.arrays import every_code

Array = NDArray[Any]


def _numbers(digits: Array, base: int, count: int) -> Array:
    """Each `count` digits of the last axis as a number, the lowest first. Zeros fill the last one."""
    length = digits.shape[-1]
    filled = np.pad(digits.astype(np.int64), [(0, 0)] * (digits.ndim - 1) + [(0, -length % count)])
    return np.asarray(filled.reshape(*digits.shape[:-1], -(-length // count), count) @ base ** np.arange(count))


def _digits(numbers: Array, base: int, count: int) -> Array:
    digits = numbers.astype(np.int64)[..., None] // base ** np.arange(count) % base
    return np.asarray(digits.reshape(*numbers.shape[:-1], numbers.shape[-1] * count))


def _grouping(bits: int, radix: int, group_size: int) -> tuple[int, int]:
    """The base of the codes, and the bits that a group of them takes."""
    base = radix or 2**bits
    return base, int(base**group_size - 1).bit_length()


def pack_bits(x: Array, bits: int, axis: int, dtype: str, radix: int, group_size: int) -> Any:
    base, width = _grouping(bits, radix, group_size)
    stream = _digits(_numbers(np.moveaxis(x, axis, -1), base, group_size), 2, width)
    return np.moveaxis(_numbers(stream, 2, 8 * np.dtype(dtype).itemsize), -1, axis)


def _groups(x: Array, axis: int, width: int) -> Array:
    rows = np.moveaxis(x, axis, -1)
    return _numbers(_digits(rows, 2, 8), 2, width)[..., : 8 * rows.shape[-1] // width]


def unpack_bits(x: Array, bits: int, axis: int, count: int, radix: int, group_size: int) -> Any:
    base, width = _grouping(bits, radix, group_size)
    digits = _digits(_groups(x, axis, width), base, group_size)
    return np.moveaxis(digits[..., : None if count < 0 else count], -1, axis)


def in_no_group(x: Array, bits: int, axis: int, count: int, radix: int, group_size: int) -> Any:
    """The codes of a group whose bits hold a number that no codes give."""
    base, width = _grouping(bits, radix, group_size)
    is_beyond = np.repeat(_groups(x, axis, width) >= base**group_size, group_size, -1)
    return np.moveaxis(is_beyond[..., : None if count < 0 else count], -1, axis)


def in_valid_groups(x: Array, bits: int, axis: int, radix: int, group_size: int) -> Any:
    """Bytes that `pack_bits` can give. Without a radix all are."""
    if not radix:
        return x
    codes = np.moveaxis(unpack_bits(x, bits, axis, -1, radix, group_size), axis, -1)
    packed = pack_bits(codes, bits, -1, "uint8", radix, group_size)
    return np.moveaxis(np.pad(packed, [(0, 0)] * (x.ndim - 1) + [(0, x.shape[axis] - packed.shape[-1])]), -1, axis)


def unpacked(data: Array, bits: int, run: int = 1) -> Array:
    """The fields of each `run` bytes of a row: the lowest field of them all, then the next, and so on."""
    runs = data.reshape(len(data), data.shape[1] // run, 1, run).astype(np.int16)
    fields = runs >> np.arange(0, 8, bits, dtype=np.int16)[:, None] & (2**bits - 1)
    return np.asarray(fields.reshape(len(data), data.shape[1] * 8 // bits))


def _float16(blocks: Array, start: int) -> Array:
    return np.asarray(blocks[:, start : start + 2].copy().view("<f2").astype(np.float64))


def _each(values: Array, times: int) -> Array:
    return np.repeat(values, times, 1)


def _five_bits(data: Array) -> Any:
    return unpacked(data[:, 4:], 4, 16) + 16 * unpacked(data[:, :4], 1)


def _q2_k(blocks: Array) -> Any:
    scales, minima = np.split(unpacked(blocks[:, :16], 4, 16), 2, 1)
    steps = _each(scales * _float16(blocks, 80), 16) * unpacked(blocks[:, 16:80], 2, 32)
    return steps - _each(minima * _float16(blocks, 82), 16)


def _q3_k(blocks: Array) -> Any:
    scales = unpacked(blocks[:, 96:104], 4, 8) + 16 * unpacked(blocks[:, 104:108], 2, 4) - 32
    values = unpacked(blocks[:, 32:96], 2, 32) + 4 * unpacked(blocks[:, :32], 1, 32) - 4
    return _each(scales * _float16(blocks, 108), 16) * values


def _with_six_bit_scales(blocks: Array, values: Array) -> Any:
    """Eight scales and eight minima in 12 bytes. The last four of each have their top bits above the first four."""
    firsts, nibbles = np.split(blocks[:, 4:12], 2, 1), np.split(unpacked(blocks[:, 12:16], 4, 4), 2, 1)
    scales, minima = (np.hstack([a % 64, b + a // 64 * 16]) for a, b in zip(firsts, nibbles, strict=True))
    return _each(scales * _float16(blocks, 0), 32) * values - _each(minima * _float16(blocks, 2), 32)


def _q6_k(blocks: Array) -> Any:
    values = unpacked(blocks[:, :128], 4, 64) + 16 * unpacked(blocks[:, 128:192], 2, 32) - 32
    return _each(blocks[:, 192:208].astype(np.int8) * _float16(blocks, 208), 16) * values


def _iq4_xs(blocks: Array) -> Any:
    scales = unpacked(blocks[:, 4:8], 4) + 16 * unpacked(blocks[:, 2:4], 2) - 32
    return _each(scales * _float16(blocks, 0), 32) * _IQ4[unpacked(blocks[:, 8:], 4, 16)]


_IQ4 = np.array([-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113])  # the format's levels
_E2M1 = every_code("float4_e2m1fn").astype(np.float64)
# The bytes of a block, and what gives the values of many blocks.
_FORMATS: dict[str, tuple[int, Callable[[Array], Any]]] = {
    "q4_0": (18, lambda b: _float16(b, 0) * (unpacked(b[:, 2:], 4, 16) - 8)),
    "q4_1": (20, lambda b: _float16(b, 0) * unpacked(b[:, 4:], 4, 16) + _float16(b, 2)),
    "q5_0": (22, lambda b: _float16(b, 0) * (_five_bits(b[:, 2:]) - 16)),
    "q5_1": (24, lambda b: _float16(b, 0) * _five_bits(b[:, 4:]) + _float16(b, 2)),
    "q8_0": (34, lambda b: _float16(b, 0) * b[:, 2:].astype(np.int8)),
    "iq4_nl": (18, lambda b: _float16(b, 0) * _IQ4[unpacked(b[:, 2:], 4, 16)]),
    "mxfp4": (17, lambda b: np.exp2(b[:, :1] - 127.0) * _E2M1[unpacked(b[:, 1:], 4, 16)]),
    "q2_k": (84, _q2_k),
    "q3_k": (110, _q3_k),
    "q4_k": (144, lambda b: _with_six_bit_scales(b, unpacked(b[:, 16:], 4, 32))),
    "q5_k": (176, lambda b: _with_six_bit_scales(b, unpacked(b[:, 48:], 4, 32) + 16 * unpacked(b[:, 16:48], 1, 32))),
    "q6_k": (210, _q6_k),
    "iq4_xs": (136, _iq4_xs),
}


def dequantize_packed(x: Array, format: str, dtype: str) -> Any:
    size, decode = _FORMATS[format]
    values = decode(x.astype(np.uint8).reshape(-1, size)).astype(np.float64)
    return values.reshape(*x.shape[:-1], x.shape[-1] // size * values.shape[1])
