"""Activations that are made of pieces."""

from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import widening
from opcheck.core.arrays import Array

relu = widening(lambda x: np.maximum(x, 0))
relu_grad = widening(lambda out, out_grad: np.where(out > 0, out_grad, 0))

hardtanh = widening(lambda x, min, max: np.clip(x, min, max))
hardtanh_grad = widening(lambda x, out_grad, min, max: np.where((x > min) & (x < max), out_grad, 0))

relu6 = widening(lambda x: hardtanh(x, 0, 6))
relu6_grad = widening(lambda x, out_grad: hardtanh_grad(x, out_grad, 0, 6))

hardsigmoid = widening(lambda x, slope, offset: np.clip(slope * x + offset, 0, 1))


@widening
def hardsigmoid_grad(x: Array, out_grad: Array, slope: float, offset: float) -> Any:
    line = slope * x + offset
    return np.where((line > 0) & (line < 1), slope * out_grad, 0)


hardswish = widening(lambda x: np.maximum(x, -3) * np.clip(x / 6 + 0.5, 0, 1))
hardswish_grad = widening(lambda x, out_grad: out_grad * np.where(abs(x) < 3, x / 3 + 0.5, x > 0))

leaky_relu = widening(lambda x, negative_slope: np.where(x > 0, x, negative_slope * x))
leaky_relu_grad = widening(lambda x, out_grad, negative_slope: np.where(x > 0, out_grad, negative_slope * out_grad))

selu = widening(lambda x, scale, alpha: scale * np.where(x > 0, x, alpha * np.expm1(x)))
selu_grad = widening(lambda x, out_grad, scale, alpha: out_grad * scale * np.where(x > 0, 1, alpha * np.exp(x)))

elu = widening(lambda x, alpha: selu(x, 1, alpha))
elu_grad = widening(lambda x, out_grad, alpha: selu_grad(x, out_grad, 1, alpha))


@widening
def softshrink(x: Array, threshold: float) -> Any:
    if threshold < 0:
        raise ValueError(f"the threshold must not be negative, and is {threshold}")
    return np.sign(x) * np.maximum(abs(x) - threshold, 0)


softshrink_grad = widening(lambda x, out_grad, threshold: np.where(abs(x) >= threshold, out_grad, 0))
