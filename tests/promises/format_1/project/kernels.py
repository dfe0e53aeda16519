import numpy as np

import opcheck


def my_scale(x, factor):
    return x * x.dtype.type(factor)


def my_scale_raw(x, factor, negate, use_mkldnn):
    assert use_mkldnn is False
    return my_scale(x, -factor if negate else factor)


def my_scale_(x, factor):
    x *= x.dtype.type(factor)


def my_scale_grad(out_grad, factor):
    return my_scale(out_grad, factor)


def my_scale_double_grad(x_grad_grad, factor):
    return None, my_scale(x_grad_grad, factor)


def my_scale_shape(x):
    return x


def my_scale__shape(x):
    return x


@opcheck.kernel(
    op="my_root",
    dtypes=np.float32,
    contiguous=True,
    ranks=(1, 2),
    broadcast=False,
    finite=True,
    range=(0.5, 100),
    min_length=1,
    max_length={0: 8},
    multiple_of={-1: 2},
    few_shapes=True,
    overwrites="x",
    conventions=["flush-subnormals", "tf32"],
    accumulator="float32",
)
def root_into_buffer(x, out):
    assert x.flags.c_contiguous
    assert x.ndim in (1, 2)
    assert 1 <= len(x) <= 8
    assert x.shape[-1] % 2 == 0
    np.sqrt(x, out=out)
    x[...] = 0


def my_root_grad(out, out_grad, x_grad):
    x_grad[...] = out_grad / (2 * out)


def my_min(x, y):
    return np.minimum(x, y)


def my_pick(x, index, ignore_index):
    return np.array([0 if i == ignore_index else x[i] for i in index], x.dtype)


def my_first(x):
    return x[..., 0]


def my_max(x, axis):
    last = x.shape[axis] - 1 - np.flip(x, axis).argmax(axis, keepdims=True)
    return x.max(axis, keepdims=True), last


@opcheck.kernel(dtypes={"x": "float32", "bias": "float32"}, validates=True)
def my_total(x, bias=None):
    if x.ndim == 0 or x.shape[-1] == 0 or (bias is not None and bias.shape != x.shape[:-1]):
        raise ValueError("invalid shapes")
    return (x.sum(-1, np.float64) + (0 if bias is None else bias)).astype(x.dtype)


def my_energy(x, weight):
    return (np.square(x, dtype=np.float64).sum() * weight).astype(x.dtype)


def my_energy_grad(x, out_grad, weight):
    return (2 * weight * x.astype(np.float64) * out_grad).astype(x.dtype)


def my_fft(x):
    return np.fft.fft(x.astype(np.complex128)).astype(x.dtype)


@opcheck.kernel("my_gather")
def take(x, index, axis):
    return np.take(x, index, axis)
