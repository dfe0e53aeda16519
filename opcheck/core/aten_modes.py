"""Ways to watch or change the ATen calls that a torch reference makes."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from opcheck.core.errors import TooCostlyError

_PRODUCTS_PER_ELEMENT = 16  # that take as long as one element of an elementwise op
_ELEMENTS_PER_CALL = 10_000  # that take as long as the call itself
_FEW_SUMS = 4
_MATRICES = {"mm": 0, "bmm": 0, "mv": 0, "dot": 0, "addmm": 1, "baddbmm": 1, "addmv": 1, "_scaled_mm": 0}
_DRAWS = frozenset(
    ("rand", "randn", "rand_like", "randn_like", "normal", "normal_", "uniform_", "exponential_", "multinomial"),
) | {"bernoulli", "bernoulli_"}
_ALONG_AN_AXIS = ("softmax", "cum", "rnn", "fft")
_PLUMBING = ("empty", "zeros", "ones", "full", "new_", "clone", "copy", "_to_copy", "lift", "fill", "zero_", "detach")
_MOVES = ("cat", "stack", "_unsafe_view", "arange", "scalar_tensor", "_local_scalar_dense", "unsafe_split")


def is_float8(dtype: Any) -> bool:
    return str(dtype).startswith("torch.float8")


def _tensors(values: Any) -> Iterator[Any]:
    for one in values if isinstance(values, list | tuple) else [values]:
        yield from _tensors(one) if isinstance(one, list | tuple) else [one] * isinstance(one, torch.Tensor)


def _only_moves(name: str) -> bool:
    return name.startswith(_PLUMBING) or name in _MOVES


class _Mode(TorchDispatchMode):  # type: ignore[misc]
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # or the first call imports the compiler, which takes a second


class Meter(_Mode):
    """Counts work, in elements of an elementwise op. Unlike a clock, it gives the same answer on every run."""

    def __init__(self, limit: float = math.inf) -> None:
        super().__init__()
        self.limit, self.work, self.elements = limit, 0, 0
        self._sums: list[int] = []  # the number of terms of each call that adds
        self.calls: dict[str, None] = {}  # those that compute something, in order
        self.result_dtypes: set[Any] = set()

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = function.overloadpacket.__name__
        products, terms = _products(name, args)
        self._add(_ELEMENTS_PER_CALL + products // _PRODUCTS_PER_ELEMENT)
        result = function(*args, **(kwargs or {}))
        if function.is_view or not (outputs := list(_tensors(result))):
            return result
        self.elements += (elements := sum(one.numel() for one in outputs))
        self._add(elements)
        self.result_dtypes.update(one.dtype for one in outputs)
        if not _only_moves(name):
            self.calls[f"{function.namespace}.{name}"] = None
            self._sums += [length for length in [terms or _terms(function, name, args, outputs)] if length > 1]
        return result

    @property
    def sum_length(self) -> int:
        """The longest of a few sums. The errors of many add up as a random walk, so there the mean length counts."""
        count = max(len(self._sums), 1)
        return max(sum(self._sums) // count, max(self._sums, default=1) * min(_FEW_SUMS, count) // count, 1)

    def _add(self, work: int) -> None:
        self.work += work
        if self.work > self.limit:
            raise TooCostlyError


def _products(name: str, args: Any) -> tuple[int, int]:
    """For a contraction, how many products it makes in all and for one element. It is known before the call."""
    if name in _MATRICES:
        first, second = args[_MATRICES[name] :][:2]
        return first.numel() * (second.shape[-1] if second.ndim > 1 else 1), first.shape[-1]
    if name == "convolution":
        given, weight, _, stride, _, _, is_transposed, _, groups = args[:9]
        products = given.numel() // max(given.shape[1], 1) * weight.numel()
        products //= 1 if is_transposed else math.prod(stride)
        products += groups * _ELEMENTS_PER_CALL * _PRODUCTS_PER_ELEMENT // 8  # in float64 each group is a call
        return products, weight.numel() // weight.shape[is_transposed]
    if "scaled_dot_product" in name and "backward" not in name:
        (*rows, width), keys = args[0].shape, args[1].shape[-2]
        if keys != args[2].shape[-2]:  # the CPU's kernel does not check this, and reads out of bounds
            raise RuntimeError("attention needs as many values as keys")
        return math.prod(rows) * keys * (2 * width + 4 * _PRODUCTS_PER_ELEMENT), max(keys, width)
    if name == "mkldnn_rnn_layer":
        steps = len(args[0]) * 10 * _ELEMENTS_PER_CALL * _PRODUCTS_PER_ELEMENT  # in float64 each is ten calls
        return args[0].numel() // args[0].shape[-1] * (args[1].numel() + args[2].numel()) + steps, args[1].shape[-1]
    return 0, 0


def _terms(function: Any, name: str, args: Any, outputs: list[Any]) -> int:
    """About how many terms any other op adds up for one element."""
    first = next(_tensors(args), None)
    if first is None or torch.Tag.pointwise in function.tags or name.startswith(("max", "min", "amax", "amin", "arg")):
        return 1
    if any(word in name for word in _ALONG_AN_AXIS):
        axis = args[1] if len(args) > 1 and isinstance(args[1], int) and first.ndim else None
        return int(max(first.shape, default=1) if axis is None else first.shape[axis])
    return int(first.numel() // min((one.numel() for one in outputs if one.numel()), default=1))


class Widening(_Mode):
    """Keeps a reference in float64 though it casts down, draws random numbers, or calls an op that lacks float64."""

    def __init__(self, narrow: Any) -> None:
        super().__init__()
        self._narrow = narrow

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if function.overloadpacket.__name__ in _DRAWS:  # float64 would take other bits from the generator
            return self._narrowly(function, args, kwargs, self._narrow if any(True for _ in _tensors(args)) else None)
        narrow = (torch.float32, self._narrow)
        wide = {"dtype": torch.float64} if kwargs.get("dtype") in narrow else {}
        if not function.is_view and not function._schema.is_mutable:
            args = tree_map_only(torch.Tensor, lambda one: one.double() if one.dtype in narrow else one, args)
        try:
            return function(*args, **kwargs | wide)
        except RuntimeError:
            return self._narrowly(function, args, kwargs, None)

    def _narrowly(self, function: Callable[..., Any], args: Any, kwargs: dict[str, Any], dtype: Any) -> Any:
        dtype = dtype or torch.float32
        given = tree_map_only(torch.Tensor, lambda one: one.to(dtype) if one.dtype == torch.float64 else one, args)
        is_wide = "device" in kwargs and kwargs.get("dtype") in (None, torch.float64)
        result = function(*given, **kwargs | ({"dtype": dtype} if is_wide else {}))
        if given and result is given[0]:
            return args[0].copy_(result)
        narrow = (torch.float32, self._narrow)
        return tree_map_only(torch.Tensor, lambda one: one.double() if one.dtype in narrow else one, result)


class RoundingNoise(_Mode):
    """Rounds each float64 result to float32, after moving it at random by about `size` of itself.

    A value that float32 holds is left alone, so moved data, ties and whole numbers stay as they are.
    """

    def __init__(self, size: float, seed: int) -> None:
        super().__init__()
        self._size, self._generator = size, torch.Generator().manual_seed(seed)

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        # A float8 input is exact, and nothing else would show the size of the terms that it makes.
        was_float8 = any(is_float8(one.dtype) for one in _tensors(args))
        if function.is_view or (_only_moves(function.overloadpacket.__name__) and not was_float8):
            return result
        for one in _tensors(result):
            if one.dtype == torch.float64 and 0 not in one.stride():
                noise = torch.randn(one.shape, generator=self._generator, dtype=torch.float32)
                moved = torch.addcmul(one, one, noise, value=self._size).float()
                stays = ~moved.isfinite() if was_float8 else (one.float() == one) | ~moved.isfinite()
                one.copy_(torch.where(stays, one, moved))
        return result
