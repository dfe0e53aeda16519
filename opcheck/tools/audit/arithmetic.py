"""Arrays whose arithmetic cuts corners. Right NumPy code that is handed one becomes a faulty kernel."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from opcheck.core.arrays import NUMPY_DTYPES, Array

_BFLOAT16 = NUMPY_DTYPES["bfloat16"]
_MOST_PRODUCTS = 2**22  # that are formed at once


class _Infectious(np.ndarray[Any, Any]):
    """Whatever is computed from it has its type."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        def bare(value: Any) -> Any:
            return value.view(np.ndarray) if isinstance(value, _Infectious) else value

        operands = [bare(one) for one in inputs]
        options = {name: tuple(map(bare, v)) if name == "out" else bare(v) for name, v in options.items()}
        result = getattr(ufunc, method)(*operands, **options)
        if isinstance(result, np.ndarray | np.floating) and result.dtype.kind == "f" and not options.get("out"):
            cheap = self.instead(ufunc, method, operands, options)
            if cheap is not None:
                cheap = np.reshape(cheap, result.shape).astype(result.dtype)
                result = np.where(np.isfinite(result) & np.isfinite(cheap), cheap, result)
        return result.view(type(self)) if isinstance(result, np.ndarray) else result

    def instead(self, ufunc: np.ufunc, method: str, operands: list[Any], options: dict[str, Any]) -> Any:
        raise NotImplementedError


def _running(terms: Array, axis: int) -> Array:
    return np.add.accumulate(terms.astype(_BFLOAT16), axis, _BFLOAT16)


class NarrowTotals(_Infectious):
    """Sums, running sums and matrix products keep their total in bfloat16."""

    def instead(self, ufunc: np.ufunc, method: str, operands: list[Any], options: dict[str, Any]) -> Any:
        first, axis = np.asarray(operands[0]), options.get("axis", 0)
        if not first.size or not first.ndim:
            return None
        if (ufunc, method) == (np.add, "accumulate"):
            return _running(first, axis)
        if (ufunc, method) == (np.add, "reduce") and options.get("where", True) is True:
            axes = list(range(first.ndim)) if axis is None else np.atleast_1d(axis).tolist()
            terms = np.moveaxis(first, axes, range(len(axes)))
            return _running(terms.reshape(-1, *terms.shape[len(axes) :]), 0)[-1]
        if ufunc is np.matmul and (second := np.asarray(operands[1])).size:
            rows, columns = np.atleast_2d(first), second if second.ndim > 1 else second[:, None]
            if rows.size * columns.shape[-1] <= _MOST_PRODUCTS:
                return _running(rows[..., None] * columns[..., None, :, :], -2)[..., -1, :]
        return None


def _exp2(x: Array) -> Any:
    """The fraction goes straight into the mantissa, which is up to 6% too large."""
    return np.exp2(np.floor(x)) * (1 + x - np.floor(x))


def _log2(x: Array) -> Any:
    mantissa, exponent = np.frexp(x)
    return exponent + 2 * mantissa - 2


def _sigmoid(x: Array) -> Any:
    return 1 / (1 + np.exp(-x))


@cache
def _approximations() -> dict[np.ufunc, Callable[[Array], Any]]:
    from scipy import special

    return {
        np.exp: lambda x: _exp2(x / np.log(2)),
        np.log: lambda x: _log2(x) * np.log(2),
        np.sqrt: lambda x: _exp2(_log2(x) / 2) * (x != 0),
        np.tanh: lambda x: x / np.sqrt(1 + x * x),
        special.erf: lambda x: 2 * _sigmoid(2.407 * x) - 1,
        special.erfc: lambda x: 2 * _sigmoid(-2.407 * x),
        special.ndtr: lambda x: _sigmoid(1.702 * x),
    }


class CheapFunctions(_Infectious):
    """Library functions give way to the bit tricks and sigmoids that fast kernels use."""

    def instead(self, ufunc: np.ufunc, method: str, operands: list[Any], options: dict[str, Any]) -> Any:
        approximation = _approximations().get(ufunc)
        return approximation(np.asarray(operands[0], np.float64)) if approximation else None
