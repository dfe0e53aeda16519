"""The error and gamma functions, and logit."""

import math
from typing import Any

import numpy as np

from opcheck.arrays import Array
from opcheck.backends.numpy_kernels._helpers import like, unbroadcast, widened


def erf(x: Array) -> Array:
    from scipy import special

    return like(x, special.erf(widened(x)))


def erf_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * (2 / math.sqrt(math.pi)) * np.exp(-(widened(x) ** 2)))


def erfinv(x: Array) -> Array:
    from scipy import special

    return like(x, special.erfinv(np.where(abs(x) <= 1, widened(x), np.nan)))


def erfinv_grad(out: Array, out_grad: Array) -> Array:
    return like(out, widened(out_grad) * (math.sqrt(math.pi) / 2) * np.exp(widened(out) ** 2))


def lgamma(x: Array) -> Array:
    from scipy import special

    z = widened(x)
    return like(x, np.where(np.isinf(z), np.inf, np.where(abs(z) < 1e-30, -np.log(abs(z)), special.gammaln(z))))


def lgamma_grad(x: Array, out_grad: Array) -> Array:
    return like(x, widened(out_grad) * _psi(widened(x)))


def digamma(x: Array) -> Array:
    return like(x, _psi(widened(x)))


def digamma_grad(x: Array, out_grad: Array) -> Array:
    from scipy import special

    z = widened(x)
    positive = special.zeta(2, np.where(z < 0, 1 - z, z))
    return like(x, widened(out_grad) * np.where(z < 0, (np.pi / np.sin(_phase(z))) ** 2 - positive, positive))


def _psi(z: Array) -> Any:
    from scipy import special

    return np.where(z < 0, special.psi(1 - z) - np.pi / np.tan(_phase(z)), special.psi(z))


def _phase(z: Array) -> Any:
    """pi * z, less the whole turns, whose rounding would swamp the distance from a pole."""
    return np.pi * (z - np.rint(z))


def logit(x: Array, eps: float) -> Array:
    z = widened(x)
    if eps > 0:
        z = np.clip(z, eps, 1 - eps)
    return like(x, np.log(z / (1 - z)))


def logit_grad(x: Array, out_grad: Array, eps: float) -> Array:
    z = widened(x)
    return like(x, np.where((z < eps) | (z > 1 - eps), 0, widened(out_grad) / (z * (1 - z))))


def gammaincc(x: Array, y: Array) -> Array:
    from scipy import special

    return like(x, special.gammaincc(widened(x), widened(y)))


def gammaincc_grad(x: Array, y: Array, out_grad: Array) -> tuple[None, Array]:
    from scipy import special

    a, z = widened(x), widened(y)
    density = np.exp((a - 1) * np.log(z) - z - special.gammaln(a))
    return None, unbroadcast(-widened(out_grad) * density, y)
