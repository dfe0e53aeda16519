"""An ATen call as a case, and back. Tensors are its inputs and all else its attributes, by the schema's names."""

import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_leaves

from opcheck.backends.base import Backend
from opcheck.backends.call import ending_of
from opcheck.backends.outcome import Outcome
from opcheck.cases import layouts
from opcheck.cases.case import Case
from opcheck.cases.support import Support
from opcheck.core.arrays import Array
from opcheck.core.errors import one_line
from opcheck.core.torch_tensors import to_array, to_tensor
from opcheck.spec.model import Spec

PREFIX = "aten."
_CONSTANTS = (torch.dtype, torch.layout, torch.memory_format)
# For the ops whose last results are workspaces, which are partly uninitialised: how many results come before those.
_BEFORE_WORKSPACE = {"mkldnn_rnn_layer": 3, "_ctc_loss": 1, "_embedding_bag": 1, "_embedding_bag_forward_only": 1}
RETURN_A_NUMBER = ("equal",)  # they compute from values, though they return no tensor


@cache
def overload_of(call: str) -> Any:
    """None unless it is the name of one of ATen's overloads, such as aten.add.Tensor."""
    match call.split("."):
        case ["aten", name, overload]:
            found = getattr(getattr(torch.ops.aten, name, None), overload, None)
            return found if isinstance(found, torch._ops.OpOverload) else None
    return None


@contextmanager
def resolving_lazy_views() -> Iterator[None]:
    """Inside a dispatch mode torch ignores the lazy conjugates and negations that an op makes on its way."""
    excluded, keys = torch._C._SetExcludeDispatchKeyGuard, torch._C.DispatchKey
    with excluded(keys.Conjugate, False), excluded(keys.Negative, False):
        yield


def op_name(call: str) -> str:
    """`add_` for aten.add_.Tensor."""
    return call.split(".")[1]


def by_name(overload: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    return dict(zip((one.name for one in overload._schema.arguments), args, strict=False)) | dict(kwargs)


def tensors_of(arguments: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """A list's members have the keys `tensors[0]`, `tensors[1]`."""
    for name, value in arguments.items():
        if isinstance(value, list | tuple):
            yield from ((f"{name}[{place}]", one) for place, one in enumerate(value) if torch.is_tensor(one))
        elif torch.is_tensor(value):
            yield name, value


def argument_of(key: str) -> str:
    return key.partition("[")[0]


def key_after(key: str) -> str:
    """The key among a call's results of an argument that it overwrote."""
    return f"{argument_of(key)}_after{key.removeprefix(argument_of(key))}"


def attrs_of(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Without the device, which is that of whoever makes the call."""
    with_tensors, attrs = {argument_of(key) for key, _ in tensors_of(arguments)}, {}
    for name, value in arguments.items():
        if name not in with_tensors and value is not None and name not in ("device", "pin_memory", "generator"):
            attrs[name] = (
                str(value) if isinstance(value, _CONSTANTS) else tuple(value) if type(value) is list else value
            )
    return attrs


def arguments_of(case: Case, tensors: Mapping[str, Any], device: Any = None) -> dict[str, Any]:
    """Every argument of the schema, in its order."""
    given: dict[str, Any] = {"device": device}
    for name, value in case.attrs.items():
        constant = getattr(torch, value[6:], None) if isinstance(value, str) and value.startswith("torch.") else None
        given[name] = constant if isinstance(constant, _CONSTANTS) else list(value) if type(value) is tuple else value
    for key, tensor in tensors.items():
        name, _, place = key.removesuffix("]").partition("[")
        if place:
            members = given.setdefault(name, [])
            members += [None] * (int(place) + 1 - len(members))
            members[int(place)] = tensor
        else:
            given[name] = tensor
    return {
        one.name: given.get(one.name)
        for one in overload_of(case.op)._schema.arguments
        if given.get(one.name) is not None or not one.has_default_value()
    }


def written_arguments(overload: Any, arguments: Mapping[str, Any]) -> list[str]:
    names = [one.name for one in overload._schema.arguments if one.alias_info and one.alias_info.is_write]
    if arguments.get("training") and "batch_norm" in str(overload):  # the schema does not say so
        names += ["running_mean", "running_var"]
    return names


def results_of(overload: Any, arguments: Mapping[str, Any], returned: Any) -> dict[str, Array]:
    """What it returned, as `out` or `out0`, `out1`, and then what else it wrote, as `self_after`."""
    values = tree_leaves(returned) if returned is not None else []
    values = values[: _BEFORE_WORKSPACE.get(overload.overloadpacket.__name__)]
    asked = arguments.get("output_mask") or [True] * len(values)
    results = {
        f"out{place if len(values) > 1 else ''}": value
        for place, value in enumerate(values)
        if value is not None and (place >= len(asked) or asked[place])
    }
    written = {name: arguments.get(name) for name in written_arguments(overload, arguments)}
    for key, tensor in tensors_of(written):
        if not any(tensor is value for value in values):
            results[key_after(key)] = tensor
    return {key: to_array(value) if torch.is_tensor(value) else np.asarray(value) for key, value in results.items()}


def make_call(case: Case, tensors: Mapping[str, Any], device: Any, adapt: Callable[[Any], Any] | None = None) -> Any:
    """Returns the results as arrays. `adapt` may change each argument."""
    overload, arguments = overload_of(case.op), arguments_of(case, tensors, device)
    if adapt:
        arguments = {name: adapt(value) for name, value in arguments.items()}
    with torch.no_grad():
        return results_of(overload, arguments, overload(**arguments))


def execute_recorded(backend: Backend, spec: Spec, support: Support, case: Case, timeout: float) -> Outcome:
    """The executor of a kernel's process, for a call that has no spec."""
    device, tensors = backend.info.device, {}
    signal.setitimer(signal.ITIMER_REAL, timeout)
    try:
        for key, array in case.inputs.items():
            if key in case.layouts:
                storage, view = layouts.lay_out(array, case.layouts[key])
                tensors[key] = backend.view(to_tensor(storage, device), view)
            else:
                tensors[key] = to_tensor(np.array(array, order="C"), device)
        return Outcome(outputs=make_call(case, tensors, device))
    except Exception as error:
        return Outcome(ending_of(backend, error), one_line(backend.describe(error)))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
