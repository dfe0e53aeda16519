"""Random ops."""

from typing import Any


def uniform(torch: Any, shape: tuple[int, ...], low: float, high: float, dtype: Any) -> Any:
    return torch.empty(shape, dtype=dtype).uniform_(low, high)
