"""Elementwise ops."""

from typing import Any

from opcheck.core.arrays import NUMPY_DTYPES


def bitcast(torch: Any, x: Any, dtype: Any) -> Any:
    return x.view(dtype)


def bitcast_inverse(name: str, seen: dict[str, Any]) -> dict[str, Any] | None:
    """A view in a dtype of another width changes the last length."""
    is_as_wide = seen["self"].itemsize == NUMPY_DTYPES[seen["dtype"]].itemsize
    return {"x": seen["self"], "dtype": seen["dtype"]} if is_as_wide else None
