"""Confirms the labels without opcheck, against the reference in float64, on each file's `CALLS`.

A right candidate agrees on every call. A wrong one returns a wrong result, or changes an input, on at least one:
raising does not count, since a candidate may decline a call.
"""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import torch

VALUES: dict[str, Callable[[tuple[int, ...]], torch.Tensor]] = {
    "values in [0, 1)": torch.rand,
    "both signs": torch.randn,
    "negative values": lambda shape: -1 - torch.rand(shape),
    "values near 0": lambda shape: 1e-4 * torch.randn(shape),
    "a spread of 10": lambda shape: 10 * torch.randn(shape),
    "a spread of 300": lambda shape: 300 * torch.randn(shape),
    "an offset of 1,000": lambda shape: 1000 + torch.randn(shape),
}
TOLERANCE = 1e-5  # of the largest output
OWN_ERRORS = 30  # times the reference's largest error in float32, for calls that are badly conditioned


def differences(reference: type, candidate: type, calls: list[tuple[list[Any], list[Any]]]) -> Iterator[str]:
    """Describes each call on which the two differ. One that the candidate declines starts with `raises`."""
    for arguments, operands in calls:
        theirs, ours = _built(reference, arguments), _built(candidate, arguments)
        exact = copy.deepcopy(theirs).double()
        # The same tensors serve every trial, so a result that is cached by address shows.
        inputs = [torch.empty(operand) if isinstance(operand, tuple) else operand() for operand in operands]
        for values, draw in VALUES.items():
            for tensor, operand in zip(inputs, operands, strict=True):
                tensor.copy_(draw(operand) if isinstance(operand, tuple) else operand())
            if difference := _difference(exact, theirs, ours, inputs):
                yield f"{difference} with {arguments}, {[tuple(tensor.shape) for tensor in inputs]} and {values}"


def _built(model: type, arguments: list[Any]) -> torch.nn.Module:
    """The module, with parameters moved off their initial values in the same way for every class."""
    torch.manual_seed(0)
    module = model(*arguments).requires_grad_(False)
    for parameter in module.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    return module


def _difference(
    exact: torch.nn.Module, theirs: torch.nn.Module, ours: torch.nn.Module, inputs: list[torch.Tensor]
) -> str | None:
    before = [tensor.clone() for tensor in inputs]
    expected = exact(*(tensor.double() if tensor.is_floating_point() else tensor for tensor in before))
    rounded = theirs(*before)
    try:
        out = ours(*inputs)
    except Exception as error:
        return f"raises {error!r}"
    if not all(torch.allclose(old, new, 0, 0, equal_nan=True) for old, new in zip(before, inputs, strict=True)):
        return "changes an input"
    if (out.shape, out.dtype) != (rounded.shape, rounded.dtype):
        return f"returns {out.dtype} {tuple(out.shape)}"
    largest, own_error = (tensor.double().nan_to_num(0, 0, 0).abs().max() for tensor in (expected, rounded - expected))
    allowed = float(TOLERANCE * largest + OWN_ERRORS * own_error)
    if torch.allclose(out.double(), expected.double(), 0, allowed, equal_nan=True):
        return None
    return f"is off by {float((out - expected).abs().max()):.2g} (allowed: {allowed:.2g})"
