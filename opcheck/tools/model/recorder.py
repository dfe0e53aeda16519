"""Runs in the model's process, and sends each ATen call to the judge: its arguments before it, its results after."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from opcheck.cases.case import Case
from opcheck.cases.layouts import nearest_layout
from opcheck.core.arrays import NUMPY_DTYPES, Array
from opcheck.core.channel import Channel
from opcheck.core.model_runs import RANDOM, UNINITIALISED, VALUE_FREE
from opcheck.core.torch_tensors import to_array
from opcheck.tools.model import aten_calls
from opcheck.tools.model.module_paths import ModulePaths
from opcheck.tools.model.request import Site

_VALUE_FREE = frozenset(
    ("_unsafe_view", "_local_scalar_dense", "lift_fresh", "unsafe_split", "unsafe_split_with_sizes")
)
_OVERWRITES_SELF = frozenset(("copy_", "fill_", "zero_", "_foreach_copy_", "_foreach_zero_"))
_MOST_DESCRIBED = 6  # tensors of a call


class Apart(NamedTuple):
    kind: str


class Unjudged(NamedTuple):
    site: Site
    dtype: str | None
    reason: str | None  # None for a repeat that was left out on request


class Begun(NamedTuple):
    site: Site
    case: Case
    strides: dict[str, tuple[int, ...]]
    is_on_cpu: bool


class Ended(NamedTuple):
    results: dict[str, Array] | None  # None if the call raised


def _dtype(tensor: Any) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def _kind_apart(overload: Any, arguments: Mapping[str, Any], tensors: Mapping[str, Any]) -> str | None:
    name, schema = overload.overloadpacket.__name__, overload._schema
    if "empty" in name.split("_") or name.startswith("resize"):
        return UNINITIALISED
    if overload.is_view or torch.Tag.inplace_view in overload.tags or name in _VALUE_FREE:
        return VALUE_FREE
    has_results = (
        schema.is_mutable
        or any("Tensor" in str(one.type) for one in schema.returns)
        or name in aten_calls.RETURN_A_NUMBER
    )
    if not has_results or any(one.is_meta for one in tensors.values()) or str(arguments.get("device")) == "meta":
        return VALUE_FREE
    if torch.Tag.nondeterministic_seeded not in overload.tags:
        return None
    # Attention and recurrent layers are tagged as random for the sake of their dropout.
    switches = [one for one in schema.arguments if one.name in ("dropout_p", "dropout", "train", "training")]
    is_off = any(arguments.get(one.name, one.default_value) == 0 for one in switches)
    return None if is_off else RANDOM


def _obstacle(overload: Any, arguments: Mapping[str, Any], tensors: Mapping[str, Any]) -> str | None:
    """Why a call cannot be made again in another process."""
    if overload.namespace != "aten":
        return "it is no ATen op, so the reference's process does not have it; check it with --reference"
    if "as_strided" in str(overload):
        return "it reads its argument's storage, not its values"
    for tensor in tensors.values():
        if tensor.layout != torch.strided or tensor.is_nested or torch._C._dispatch_keys(tensor).has(_SUBCLASS):
            return "it takes a sparse or nested tensor, or a subclass"
    kinds = [*(one.dtype for one in tensors.values()), *(v for v in arguments.values() if isinstance(v, torch.dtype))]
    names = (str(kind).removeprefix("torch.") for kind in kinds)
    return next((f"opcheck has no dtype {name}" for name in names if name not in NUMPY_DTYPES), None)


_SUBCLASS, _COMPOSITE = torch._C.DispatchKey.Python, torch._C.DispatchKey.CompositeImplicitAutograd


def _is_composite(overload: Any) -> bool:
    """Autograd takes such an op apart before any kernel runs, but not under `inference_mode`."""
    if overload.namespace != "aten" or not torch._C._dispatch_has_kernel(overload.name()):
        return False
    has = torch._C._dispatch_has_kernel_for_dispatch_key
    return bool(has(overload.name(), _COMPOSITE) and not has(overload.name(), "CPU"))


def _unread(overload: Any) -> set[str]:
    """The arguments whose values have no part in the result, and may be uninitialised."""
    name = overload.overloadpacket.__name__
    only_its_shape = name in _OVERWRITES_SELF or name.endswith("_like") or name.startswith("new_")
    return {one.name for one in overload._schema.arguments if one.is_out or (only_its_shape and one.name == "self")}


class Recorder(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, channel: Channel, most_repeats: int | None) -> None:
        super().__init__()
        self._channel, self._most_repeats, self._paths = channel, most_repeats, ModulePaths()
        self._repeats: Counter[str] = Counter()
        self._lock = threading.RLock()  # each device has its own thread for the backward pass

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return "torch._dynamo" in sys.modules  # or the first call would import it, which takes a second

    @contextmanager
    def recording(self) -> Iterator[None]:
        with ExitStack() as stack:
            self._paths.follow(stack)
            stack.enter_context(self)
            yield

    @aten_calls.resolving_lazy_views()
    def __torch_dispatch__(self, overload: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if torch.is_inference_mode_enabled() and _is_composite(overload):
            with self:
                return overload._op_dk(_COMPOSITE, *args, **kwargs)
        arguments = aten_calls.by_name(overload, args, kwargs)
        with self._lock:
            message = self._announcement(overload, arguments)
            self._channel.send(message)
            if not isinstance(message, Begun):
                return overload(*args, **kwargs)
            results = None
            try:
                returned = overload(*args, **kwargs)
                if all(one.layout == torch.strided and not one.is_quantized for one in _tensors_in(returned)):
                    results = aten_calls.results_of(overload, arguments, returned)
                return returned
            finally:
                self._channel.send(Ended(results))

    def _announcement(self, overload: Any, arguments: Mapping[str, Any]) -> Apart | Unjudged | Begun:
        tensors = dict(aten_calls.tensors_of(arguments))
        if kind := _kind_apart(overload, arguments, tensors):
            return Apart(kind)
        site, dtype = Site(str(overload), *self._paths.current()), next(map(_dtype, tensors.values()), None)
        if reason := _obstacle(overload, arguments, tensors):
            return Unjudged(site, dtype, reason)
        described = [f"{key} {_dtype(one)}{list(one.shape)}" for key, one in tensors.items()]
        attrs, strides = aten_calls.attrs_of(arguments), {key: tuple(one.stride()) for key, one in tensors.items()}
        if self._most_repeats:
            # An optimiser's numbers change with every step, and do not make another call.
            fixed = {name: value for name, value in attrs.items() if not isinstance(value, float)}
            self._repeats[signature := repr((site.call, described, strides, fixed))] += 1
            if self._repeats[signature] > self._most_repeats:
                return Unjudged(site, dtype, None)
        unread, inputs, layouts = _unread(overload), {}, {}
        for key, tensor in tensors.items():
            is_unread = aten_calls.argument_of(key) in unread
            inputs[key] = np.zeros(tensor.shape, NUMPY_DTYPES[_dtype(tensor)]) if is_unread else to_array(tensor)
            if layout := nearest_layout(tuple(tensor.shape), strides[key], tensor.storage_offset()):
                layouts[key] = layout
        site = site._replace(arguments=", ".join(described[:_MOST_DESCRIBED]))
        is_on_cpu = all(one.device.type == "cpu" for one in tensors.values())
        return Begun(site, Case(site.call, "forward", inputs, attrs, layouts), strides, is_on_cpu)


def _tensors_in(returned: Any) -> list[Any]:
    return [one for _, one in aten_calls.tensors_of({"": returned})]
