"""Ops that make a tensor from numbers and shapes."""

from typing import Any

Ints = tuple[int, ...]
Arguments = dict[str, Any]


def _new(seen: Arguments) -> Arguments:
    """The tensor gives only its dtype, and that only by default."""
    return {"shape": seen["size"], "dtype": str(seen["dtype"] or seen["self"].dtype).removeprefix("torch.")}


def new_zeros(torch: Any, shape: Ints, dtype: Any) -> Any:
    return torch.empty(0, dtype=dtype).new_zeros(shape)


def new_zeros_inverse(name: str, seen: Arguments) -> Arguments:
    return _new(seen)


def new_ones(torch: Any, shape: Ints, dtype: Any) -> Any:
    return torch.empty(0, dtype=dtype).new_ones(shape)


def new_ones_inverse(name: str, seen: Arguments) -> Arguments:
    return _new(seen)


def new_full(torch: Any, shape: Ints, value: complex, dtype: Any) -> Any:
    return torch.empty(0, dtype=dtype).new_full(shape, value)


def new_full_inverse(name: str, seen: Arguments) -> Arguments:
    return _new(seen) | {"value": seen["fill_value"]}


def arange(torch: Any, start: float, end: float, step: float, dtype: Any) -> Any:
    """With as few numbers as a user would write, each of which has an overload."""
    return torch.arange(*((start, end, step) if step != 1 else (start, end) if start else (end,)), dtype=dtype)


def arange_inverse(name: str, seen: Arguments) -> Arguments:
    return {"start": seen.get("start", 0), "end": seen["end"], "step": seen.get("step", 1), "dtype": seen["dtype"]}


def one_hot(torch: Any, x: Any, num_classes: int, dtype: Any) -> Any:
    if dtype != torch.int64:
        raise NotImplementedError("one_hot gives int64")
    return torch.nn.functional.one_hot(x.long(), num_classes)


def one_hot_inverse(name: str, seen: Arguments) -> Arguments:
    classes = seen["num_classes"]
    return {
        "x": seen["self"],
        "num_classes": int(seen["self"].max()) + 1 if classes == -1 else classes,
        "dtype": "int64",
    }
