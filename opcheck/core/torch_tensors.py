"""torch's tensors from and to NumPy's arrays, and a torch module called on given parameters."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

# Read as torch is imported: a kernel that the device lacks must not silently run on the CPU.
os.environ.update(PYTORCH_ENABLE_MPS_FALLBACK="0", PYTORCH_ENABLE_XPU_FALLBACK="0")

import torch

from opcheck.core import dtypes
from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name

# torch has 4-bit values only in pairs, which are another dtype.
FLOAT8 = tuple(name for name in (*dtypes.FLOAT8, dtypes.E8M0) if hasattr(torch, name))


def torch_dtype(name: str) -> Any:
    if name in dtypes.LOW and name not in FLOAT8:
        raise NotImplementedError(f"torch has no tensors of {name}")
    return getattr(torch, name)


def to_tensor(array: Array, device: Any = "cpu") -> Any:
    if (name := dtype_name(array)) == "bfloat16":
        return to_tensor(array.view(np.int16), device).view(torch.bfloat16)
    if name in dtypes.LOW:
        return to_tensor(array.view(np.uint8), device).view(torch_dtype(name))
    return torch.from_numpy(array).to(device, copy=True)


def to_array(tensor: Any) -> Array:
    if tensor._is_zerotensor():
        tensor = torch.zeros(tensor.shape, dtype=tensor.dtype)
    tensor = tensor.detach().cpu().resolve_conj().resolve_neg()
    name = next((name for name in ("bfloat16", *FLOAT8) if tensor.dtype == getattr(torch, name)), None)
    bits = torch.int16 if name == "bfloat16" else torch.uint8
    array: Array = tensor.view(bits).numpy().view(NUMPY_DTYPES[name]) if name else tensor.numpy()
    return array


def with_state(
    module: Any, parameters: Mapping[str, Any], arguments: Sequence[Any], named: Mapping[str, Any], dtype: Any
) -> Any:
    """Buffers are copied, so that running statistics start anew in each call."""
    device = next((one.device for one in (*arguments, *parameters.values()) if torch.is_tensor(one)), "cpu")

    def placed(value: Any, copy: bool) -> Any:
        follows = value.is_floating_point() and value.itemsize > 1  # float8 is storage, which stays as it is
        return value.detach().to(device, dtype if follows else None, copy=copy)

    plain_tensors = {
        f"{prefix}.{name}".lstrip("."): value
        for prefix, part in module.named_modules()
        for name, value in vars(part).items()
        if torch.is_tensor(value)
    }
    state = {name: placed(value, True) for name, value in (dict(module.named_buffers()) | plain_tensors).items()}
    state |= {name: placed(value, False) for name, value in module.named_parameters() if name not in parameters}
    if not state and not parameters:
        return module(*arguments, **named)
    return torch.func.functional_call(module, state | dict(parameters), tuple(arguments), dict(named))


@contextmanager
def default_dtype(dtype: Any) -> Iterator[None]:
    """For the tensors that a reference makes itself."""
    usual = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64 if dtype == torch.float64 else usual)
    try:
        yield
    finally:
        torch.set_default_dtype(usual)


@contextmanager
def one_thread() -> Iterator[None]:
    """For a process that will fork later: OpenMP's threads do not survive that."""
    usual = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(usual)
