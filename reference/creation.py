"""Ops that make a tensor from numbers and shapes. Each computes in a wider type than the dtype that is asked for."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_PI = 4 * np.arctan(np.longdouble(1))


def _wide(dtype: str) -> Any:
    return np.longdouble if dtype in ("float64", "complex128") else np.float64


def zeros(shape: tuple[int, ...], dtype: str) -> Any:
    return full(shape, 0, dtype)


def ones(shape: tuple[int, ...], dtype: str) -> Any:
    return full(shape, 1, dtype)


def full(shape: tuple[int, ...], value: complex, dtype: str) -> Any:
    if dtype == "bool":
        return np.full(shape, value != 0)
    if "int" in dtype:
        whole = math.trunc(value.real)
        return np.full(shape, whole, np.int64 if abs(whole) < 2**63 else object)
    return np.full(shape, value, np.complex128 if "complex" in dtype else np.float64)


def zeros_like(x: Array, dtype: str, dtype_under_test: str) -> Any:
    return full_like(x, 0, dtype, dtype_under_test)


def ones_like(x: Array, dtype: str, dtype_under_test: str) -> Any:
    return full_like(x, 1, dtype, dtype_under_test)


def full_like(x: Array, value: complex, dtype: str, dtype_under_test: str) -> Any:
    return full(x.shape, value, dtype_under_test if dtype == "undefined" else dtype)


def arange(start: float, end: float, step: float, dtype: str) -> Any:
    if "int" in dtype:
        return np.array(range(int(start), int(end), int(step)), object)
    return start + np.arange(math.ceil((end - start) / step), dtype=_wide(dtype)) * step


def linspace(start: float, stop: float, num: int, endpoint: bool, dtype: str) -> Any:
    share = np.arange(num, dtype=_wide(dtype)) / max(num - endpoint, 1)
    return start * (1 - share) + stop * share + (0j if "complex" in dtype else 0)


def linspace_scale(start: float, num: int, endpoint: bool, out: Array) -> Any:
    """The start and the way from it are rounded. The ends are given, so nothing cancels in them."""
    place = np.arange(num)
    return np.where((place == 0) | (endpoint & (place == num - 1)), 0, abs(start) + abs(out - start))


def eye(num_rows: int, num_columns: int, k: int, dtype: str) -> Any:
    return np.where(np.arange(num_columns) - np.arange(num_rows)[:, None] == k, ones((), dtype), zeros((), dtype))


def eye_like(x: Array, k: int, dtype: str, dtype_under_test: str) -> Any:
    return eye(x.shape[0], x.shape[1], k, dtype_under_test if dtype == "undefined" else dtype)


def fftfreq(n: int, d: float, dtype: str) -> Any:
    bins = np.arange(n, dtype=_wide(dtype))
    return np.where(2 * bins < n, bins, bins - n) / n / d


def rfftfreq(n: int, d: float, dtype: str) -> Any:
    return np.arange(n // 2 + 1, dtype=_wide(dtype)) / n / d


def _cosine_sum(weights: tuple[float, ...], window_length: int, periodic: bool, dtype: str) -> Any:
    wide = _wide(dtype)
    if window_length == 1:
        return np.ones(1, wide)
    angle = 2 * wide(_PI) * np.arange(window_length, dtype=wide) / (window_length - (not periodic))
    return sum(weight * np.cos(order * angle) for order, weight in enumerate(weights))


def hann_window(window_length: int, periodic: bool, dtype: str) -> Any:
    return _cosine_sum((0.5, -0.5), window_length, periodic, dtype)


def hamming_window(window_length: int, periodic: bool, alpha: float, beta: float, dtype: str) -> Any:
    return _cosine_sum((alpha, -beta), window_length, periodic, dtype)


def blackman_window(window_length: int, periodic: bool, dtype: str) -> Any:
    return _cosine_sum((0.42, -0.5, 0.08), window_length, periodic, dtype)


def _corners(
    num_mel_bins: int, dft_length: int, sample_rate: int, lower_edge_hertz: float, upper_edge_hertz: float
) -> Any:
    """In bins, before they are rounded down. They lie evenly on the mel scale, and stop one step short of the top."""
    low, high = math.log1p(lower_edge_hertz / 700), math.log1p(upper_edge_hertz / 700)
    hertz = 700 * np.expm1(low + (high - low) * np.arange(num_mel_bins + 2) / (num_mel_bins + 2))
    return hertz * (dft_length + 1) / sample_rate


def mel_weight_matrix(
    num_mel_bins: int, dft_length: int, sample_rate: int, lower_edge_hertz: float, upper_edge_hertz: float, dtype: str
) -> Any:
    corners = np.floor(_corners(num_mel_bins, dft_length, sample_rate, lower_edge_hertz, upper_edge_hertz))
    left, peak, right = corners[:-2], corners[1:-1], corners[2:]
    bins = np.arange(dft_length // 2 + 1, dtype=_wide(dtype))[:, None]
    slopes = np.where(
        bins < peak, (bins - left) / np.maximum(peak - left, 1), (right - bins) / np.maximum(right - peak, 1)
    )
    return np.where(bins == peak, 1, np.maximum(slopes, 0))


def has_a_corner_on_the_brink(
    num_mel_bins: int, dft_length: int, sample_rate: int, lower_edge_hertz: float, upper_edge_hertz: float
) -> Any:
    """The bands with a corner that float32's rounding can move to the next bin. The edges are always float32."""
    corners = _corners(num_mel_bins, dft_length, sample_rate, lower_edge_hertz, upper_edge_hertz)
    error = 16 * 2.0**-23 * (corners + 700 * (dft_length + 1) / sample_rate)
    is_close = (abs(corners - np.round(corners)) < error) & (corners > 0.5)
    return is_close[:-2] | is_close[1:-1] | is_close[2:]


def one_hot(x: Array, num_classes: int, axis: int, on_value: float, off_value: float, dtype: str) -> Any:
    is_on = x[..., None] == np.arange(num_classes)
    return np.moveaxis(np.where(is_on, full((), on_value, dtype), full((), off_value, dtype)), -1, axis)


def meshgrid(inputs: list[Array], indexing: str) -> Any:
    axes = list(range(len(inputs)))
    axes[:2] = axes[:2][::-1] if indexing == "xy" else axes[:2]
    return broadcast_tensors(
        [
            one.reshape([one.size if other == axis else 1 for other in range(len(axes))])
            for one, axis in zip(inputs, axes, strict=True)
        ]
    )


def broadcast_tensors(input: list[Array]) -> Any:
    shape = np.broadcast_shapes(*(one.shape for one in input))
    return [np.broadcast_to(one, shape).copy() for one in input]
