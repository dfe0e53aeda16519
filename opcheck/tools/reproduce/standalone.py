# mypy: allow-untyped-defs, allow-untyped-calls
"""Functions that are copied into a script that uses them. They need only NumPy."""

import base64
import importlib.util
import os
import sys
import zlib

import numpy as np


def unpack(dtype, shape, text):
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype).reshape(shape).copy()


def to_bfloat16(values):
    """NumPy lacks bfloat16, whose bits are the upper half of a float32's."""
    return np.array(values.view(np.uint32) >> np.uint32(16), np.uint16)


def from_bfloat16(bits):
    if bits is None or bits.dtype != np.uint16:
        return None if bits is None else bits.astype(np.float64)  # which `check` reports as a wrong dtype
    return np.array(bits.astype(np.uint32) << np.uint32(16)).view(np.float32)


def load_kernels(path):
    sys.path.append(os.path.dirname(path))
    spec = importlib.util.spec_from_file_location("kernels", path)
    module = sys.modules["kernels"] = importlib.util.module_from_spec(spec)  # type: ignore[arg-type]
    spec.loader.exec_module(module)  # type: ignore[union-attr]
    return module


def guarded(values, fill, length):
    """Flat storage with the values between two guard zones."""
    zone = np.full(length, fill, values.dtype)
    return np.concatenate([zone, values.reshape(-1), zone])


def check_surroundings(name, now, before, shape, strides, offset):
    """Whether the storage outside the tensor has kept its bits. Strides and offset count elements."""
    changed = (now.view(np.uint8) != before.view(np.uint8)).reshape(len(before), -1).any(axis=1)
    np.ndarray(shape, bool, changed.data, offset, strides)[...] = False
    for place in np.flatnonzero(changed)[:5].tolist():
        print(f"  WRONG: a write outside {name}, at {place - offset} from its first element")
    return not changed.any()


def agrees(got, expected, tolerance=None, zero_sign=False):
    with np.errstate(all="ignore"):
        same = (got == expected) | ((got != got) & (expected != expected))
        if zero_sign:
            for one, other in ((got.real, expected.real), (got.imag, expected.imag)):
                same &= (one != 0) | (np.signbit(one) == np.signbit(other))
        return (
            same if tolerance is None else same | (np.abs(got.astype(complex) - expected.astype(complex)) <= tolerance)
        )


def check(name, got, expected, tolerance=None, also_right=(), judged=True, zero_sign=False):
    """`also_right` has further pairs of expected values and tolerances, for other ways to read the inputs."""
    got = np.zeros_like(expected) if got is None else got
    print(f"{name}\n  got      {got!r}\n  expected {expected!r}")
    if (got.shape, got.dtype) != (expected.shape, expected.dtype):
        print(f"  WRONG: {got.dtype} {got.shape}, expected {expected.dtype} {expected.shape}")
        return False
    answers = [(expected, tolerance), *also_right]
    right = np.any([agrees(got, values, bound, zero_sign) for values, bound in answers], axis=0)
    wrong = np.argwhere(~right & judged)
    for index in wrong[:5].tolist():
        print(f"  WRONG at {index}: {got[tuple(index)]!s}, expected {expected[tuple(index)]!s}")
    return not len(wrong)
