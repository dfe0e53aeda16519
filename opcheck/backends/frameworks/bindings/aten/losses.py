"""Losses."""

from typing import Any


def kl_div(torch: Any, input: Any, label: Any, reduction: str, log_target: bool) -> Any:
    """Only the Python function has batchmean."""
    return torch.nn.functional.kl_div(input, label, reduction=reduction, log_target=log_target)
