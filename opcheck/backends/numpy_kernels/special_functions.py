"""The error and gamma functions, and logit."""

import math
from typing import Any

import numpy as np

from opcheck.backends.numpy_kernels._helpers import unbroadcast, widened, widening
from opcheck.core.arrays import Array


@widening
def erf(x: Array) -> Any:
    from scipy import special

    return special.erf(x)


erf_grad = widening(lambda x, out_grad: out_grad * (2 / math.sqrt(math.pi)) * np.exp(-(x**2)))


@widening
def erfinv(x: Array) -> Any:
    from scipy import special

    return special.erfinv(np.where(abs(x) <= 1, x, np.nan))


erfinv_grad = widening(lambda out, out_grad: out_grad * (math.sqrt(math.pi) / 2) * np.exp(out**2))


@widening
def lgamma(x: Array) -> Any:
    from scipy import special

    return np.where(np.isinf(x), np.inf, np.where(abs(x) < 1e-30, -np.log(abs(x)), special.gammaln(x)))


lgamma_grad = widening(lambda x, out_grad: out_grad * _psi(x))

digamma = widening(lambda x: _psi(x))


@widening
def digamma_grad(x: Array, out_grad: Array) -> Any:
    from scipy import special

    positive = special.zeta(2, np.where(x < 0, 1 - x, x))
    return out_grad * np.where(x < 0, (np.pi / np.sin(_phase(x))) ** 2 - positive, positive)


def _psi(z: Array) -> Any:
    from scipy import special

    return np.where(z < 0, special.psi(1 - z) - np.pi / np.tan(_phase(z)), special.psi(z))


def _phase(z: Array) -> Any:
    """pi * z, less the whole turns, whose rounding would swamp the distance from a pole."""
    return np.pi * (z - np.rint(z))


@widening
def logit(x: Array, eps: float) -> Any:
    z = np.clip(x, eps, 1 - eps) if eps > 0 else x
    return np.log(z / (1 - z))


logit_grad = widening(lambda x, out_grad, eps: np.where((x < eps) | (x > 1 - eps), 0, out_grad / (x * (1 - x))))


@widening
def gammaincc(x: Array, y: Array) -> Any:
    from scipy import special

    return special.gammaincc(x, y)


def gammaincc_grad(x: Array, y: Array, out_grad: Array) -> tuple[None, Array]:
    from scipy import special

    a, z = widened(x), widened(y)
    density = np.exp((a - 1) * np.log(z) - z - special.gammaln(a))
    return None, unbroadcast(-widened(out_grad) * density, y)
