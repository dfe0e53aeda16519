"""A recorder that also says where each argument comes from, so that the judge can put calls together again."""

from collections.abc import Mapping
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import torch
from torch.utils._pytree import tree_leaves

from opcheck.core.channel import Channel
from opcheck.tools.model import aten_calls
from opcheck.tools.model.recorder import Apart, Begun, Recorder, Unjudged

_MOST_VIEWS = 16


class View(NamedTuple):
    call: str
    attrs: str  # as a call's text has them
    result: int  # which of its results


class Source(NamedTuple):
    value: str  # a call's number and which of its results, as in 12:0; or a tensor that no recorded call made
    views: tuple[View, ...] = ()  # that were then taken of it


class Flow(NamedTuple):
    """Comes just before the `Begun` of its call."""

    number: int
    sources: dict[str, Source]


def attrs_text(attrs: Mapping[str, Any]) -> str:
    return "".join(f", {name}={list(value) if type(value) is tuple else value!r}" for name, value in attrs.items())


def _is_dense(value: Any) -> bool:
    return type(value) in (torch.Tensor, torch.nn.Parameter) and value.layout == torch.strided and not value.is_nested


def _geometry(tensor: Any) -> Any:
    return (
        tensor.storage_offset(),
        tuple(tensor.shape),
        tensor.stride(),
        tensor.dtype,
        tensor.is_conj(),
        tensor.is_neg(),
    )


class DataflowRecorder(Recorder):
    def __init__(self, channel: Channel, most_repeats: int | None) -> None:
        super().__init__(channel, most_repeats)
        # By memory, since autograd hands the same values on in other tensors.
        self._known: WeakKeyDictionary[Any, dict[Any, Source]] = WeakKeyDictionary()
        self._numbers = count()
        self._begun: int | None = None

    def _source(self, tensor: Any) -> Source:
        known = self._known.setdefault(tensor.untyped_storage(), {})
        return known.setdefault(_geometry(tensor), Source(f"given {next(self._numbers)}"))

    def _announcement(self, overload: Any, arguments: Mapping[str, Any]) -> Apart | Unjudged | Begun:
        message = super()._announcement(overload, arguments)
        if isinstance(message, Begun):
            self._begun = next(self._numbers)
            sources = {key: self._source(tensor) for key, tensor in aten_calls.tensors_of(arguments)}
            self._channel.send(Flow(self._begun, sources))
        return message

    def __torch_dispatch__(self, overload: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        with self._lock:
            returned = super().__torch_dispatch__(overload, types, args, kwargs)
            number, self._begun = self._begun, None
            arguments = aten_calls.by_name(overload, args, kwargs or {})
            written = {name: arguments.get(name) for name in aten_calls.written_arguments(overload, arguments)}
            for tensor in (tensor for _, tensor in aten_calls.tensors_of(written) if _is_dense(tensor)):
                self._known.pop(tensor.untyped_storage(), None)  # with every view of it
            for place, tensor in enumerate(tree_leaves(returned)):
                if _is_dense(tensor) and number is not None:
                    self._known.setdefault(tensor.untyped_storage(), {})[_geometry(tensor)] = Source(
                        f"{number}:{place}"
                    )
                elif _is_dense(tensor):
                    self._note_view(overload, arguments, tensor, place)
            return returned

    def _note_view(self, overload: Any, arguments: Mapping[str, Any], tensor: Any, place: int) -> None:
        base, call = arguments.get("self", 0), str(overload)
        if not _is_dense(base) or base.untyped_storage() is not tensor.untyped_storage():
            return
        if overload._schema.is_mutable or overload.namespace != "aten" or "as_strided" in call or "alias" in call:
            return
        attrs = aten_calls.attrs_of(arguments)
        if call in ("aten.view.default", "aten._unsafe_view.default"):  # a saved case may have other strides
            call, attrs = "aten.reshape.default", {"shape": attrs["size"]}
        source = self._source(base)
        if len(source.views) < _MOST_VIEWS and len(list(aten_calls.tensors_of(arguments))) == 1:
            viewed = Source(source.value, (*source.views, View(call, attrs_text(attrs), place)))
            self._known[tensor.untyped_storage()].setdefault(_geometry(tensor), viewed)
