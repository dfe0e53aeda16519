"""Calls a torch function or module on given parameters, in a given precision."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from opcheck.backends.frameworks.torch_backend import TorchBackend

_CPU = TorchBackend("cpu")
to_tensor, to_array = _CPU.tensor, _CPU.array


def with_state(module: Any, parameters: Mapping[str, Any], arguments: Sequence[Any], dtype: Any) -> Any:
    """Buffers are copied, so that running statistics start anew in each call."""
    device = next((one.device for one in (*arguments, *parameters.values()) if torch.is_tensor(one)), "cpu")
    plain_tensors = {
        f"{prefix}.{name}".lstrip("."): value
        for prefix, part in module.named_modules()
        for name, value in vars(part).items()
        if torch.is_tensor(value)
    }
    own = dict(module.named_parameters()) | dict(module.named_buffers()) | plain_tensors
    state = {
        name: value.detach().to(device, dtype if value.is_floating_point() else None, copy=True)
        for name, value in own.items()
        if name not in parameters
    }
    return torch.func.functional_call(module, state | dict(parameters), tuple(arguments))


@contextmanager
def default_dtype(dtype: Any) -> Iterator[None]:
    """For the tensors that a reference makes itself."""
    usual = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64 if dtype == torch.float64 else usual)
    try:
        yield
    finally:
        torch.set_default_dtype(usual)
