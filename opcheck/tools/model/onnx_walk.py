"""Runs an ONNX model one node at a time. It follows If, Loop and Scan itself, and drops a value after its last use."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import onnx
from onnx import helper, numpy_helper

from opcheck.core.errors import UsageError, one_line

_OF_THE_SHAPE = ("Shape", "Size")
_RANDOM = ("Random", "Bernoulli", "Multinomial")
_MOST_TURNS = 100_000  # of a loop with no trip count, which made-up inputs may never end


@dataclass(eq=False)
class Node:
    """One run of a node."""

    proto: Any
    where: str
    inputs: list[Any]  # None for one that is left out
    constants: set[str]  # the inputs that are known before the model runs, once its shapes are
    readers: Mapping[str, int]  # how often the graph reads each value's elements; returning it counts

    @property
    def is_random(self) -> bool:
        is_training = self.proto.op_type == "Dropout" and len(self.inputs) > 2 and np.any(self.inputs[2])
        return bool(is_training or self.proto.op_type.startswith(_RANDOM))

    @property
    def is_constant(self) -> bool:
        """Whether an optimiser would replace it by its results."""
        return not self.is_random and (
            self.proto.op_type in _OF_THE_SHAPE or {*self.proto.input} <= {"", *self.constants}
        )


class Visitor(Protocol):
    def run(self, node: Node) -> list[Any]:
        """The values to go on with, one for each output."""

    def follow(self, node: Node) -> None:
        """Is told of a node that the walk has carried out itself."""

    def enter(self) -> None: ...

    def leave(self) -> None:
        """The graph or subgraph that was entered last has ended."""


class _Scope:
    def __init__(self, graph: Any, folder: Path, outer: "_Scope | None") -> None:
        self.values: dict[str, Any] = {"": None}
        self._weights = {one.name: one for one in graph.initializer}
        self._weights |= {one.values.name: one for one in graph.sparse_initializer}
        self.constants, self._folder, self._outer = set(self._weights), folder, outer

    def get(self, name: str) -> Any:
        if name in self.values:
            return self.values[name]
        if name in self._weights:
            return array_of(self._weights[name], self._folder)
        if self._outer is None:
            raise UsageError(f"the model does not run: it reads {name} before any node gives it")
        return self._outer.get(name)

    def is_constant(self, name: str) -> bool:
        is_own = name in self.values or name in self._weights
        return name in self.constants if is_own or self._outer is None else self._outer.is_constant(name)


def array_of(tensor: Any, folder: Path) -> Any:
    if isinstance(tensor, onnx.SparseTensorProto):
        values, places = array_of(tensor.values, folder), array_of(tensor.indices, folder)
        dense = np.zeros(tuple(tensor.dims), values.dtype)
        dense.flat[places if places.ndim == 1 else np.ravel_multi_index(places.T, dense.shape)] = values
        return dense
    try:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:  # it is read into the proto, which would then keep it
            tensor = onnx.TensorProto.FromString(tensor.SerializeToString())
        return numpy_helper.to_array(tensor, str(folder))
    except Exception as error:
        raise UsageError(f"the model's weight {tensor.name} cannot be read: {one_line(str(error))}") from None


def _subgraphs(node: Any) -> Iterator[Any]:
    return (one.g for one in node.attribute if one.type == onnx.AttributeProto.GRAPH)


def _reads(node: Any) -> list[str]:
    """With what its subgraphs may take from outside."""
    inner = (name for graph in _subgraphs(node) for one in graph.node for name in _reads(one))
    return [*node.input, *inner, *(one.name for graph in _subgraphs(node) for one in graph.output)]


class Walk:
    def __init__(self, folder: Path, visitor: Visitor) -> None:
        self._folder, self._visitor = folder, visitor
        self.done = 0  # of the main graph's nodes

    def run(self, graph: Any, inputs: Mapping[str, Any], outer: _Scope | None = None, prefix: str = "") -> list[Any]:
        scope, returned = _Scope(graph, self._folder, outer), [one.name for one in graph.output]
        scope.values |= inputs
        scope.constants -= set(inputs)
        reads = [_reads(node) for node in graph.node]
        last = {name: place for place, names in enumerate(reads) for name in names} | dict.fromkeys(["", *returned], -1)
        by_value = (names for node, names in zip(graph.node, reads, strict=True) if node.op_type not in _OF_THE_SHAPE)
        readers = Counter(itertools.chain(returned, *by_value))
        self._visitor.enter()
        for place, proto in enumerate(graph.node):
            where = prefix + (proto.name.lstrip("/") if prefix else proto.name) if proto.name else ""
            given, constants = list(map(scope.get, proto.input)), set(filter(scope.is_constant, proto.input))
            node = Node(proto, where or f"{prefix}{proto.op_type}_{place}", given, constants, readers)
            results = self._results(node, scope)
            scope.values |= {name: value for name, value in zip(proto.output, results, strict=False) if name}
            if node.is_constant and not any(_subgraphs(proto)):
                scope.constants.update(proto.output)
            for name in {*reads[place], *proto.output}:
                if last.get(name, place) == place:
                    scope.values.pop(name, None)
            self.done += outer is None
        self._visitor.leave()
        return list(map(scope.get, returned))

    def _results(self, node: Node, scope: _Scope) -> list[Any]:
        own = {"Constant": self._constant, "If": self._if, "Loop": self._loop, "Scan": self._scan}
        if node.proto.domain not in ("", "ai.onnx") or node.proto.op_type not in own:
            return self._visitor.run(node)
        attrs = {one.name: helper.get_attribute_value(one) for one in node.proto.attribute}
        try:
            results = own[node.proto.op_type](node, scope, attrs)
        except _Misfit as error:
            raise UsageError(f"the model does not run: {node.where}: {error}") from None
        self._visitor.follow(node)
        return results

    def _constant(self, node: Node, scope: _Scope, attrs: dict[str, Any]) -> list[Any]:
        _require(len(attrs) == 1, "a Constant has one attribute")
        ((name, value),) = attrs.items()
        if name in ("value", "sparse_value"):
            return [array_of(value, self._folder)]
        return [np.array(value, np.float32 if "float" in name else np.int64 if "int" in name else object)]

    def _body(self, node: Node, scope: _Scope, body: Any, inputs: Sequence[Any], label: str) -> list[Any]:
        _require(body is not None and len(body.input) == len(inputs), f"its {label} is missing, or takes other inputs")
        named = {one.name: value for one, value in zip(body.input, inputs, strict=True)}
        return self.run(body, named, scope, f"{node.where}/{label}/")

    def _if(self, node: Node, scope: _Scope, attrs: dict[str, Any]) -> list[Any]:
        label = "then_branch" if np.all(node.inputs[0]) else "else_branch"
        return self._body(node, scope, attrs.get(label), (), label)

    def _loop(self, node: Node, scope: _Scope, attrs: dict[str, Any]) -> list[Any]:
        count, condition, *state = [*node.inputs, None, None][: max(len(node.inputs), 2)]
        goes_on, scanned = np.asarray(True) if condition is None else condition, []
        for turn in itertools.count() if count is None else range(count.item()):
            if condition is not None and not np.all(goes_on):
                break
            _require(count is not None or turn < _MOST_TURNS, f"it has not ended after {_MOST_TURNS:,} turns")
            goes_on, *rest = self._body(node, scope, attrs.get("body"), [np.array(turn), goes_on, *state], "body")
            scanned.append(rest[len(state) :])
            state = rest[: len(state)]
        return [*state, *_stacked(scanned, attrs["body"].output[1 + len(state) :])]

    def _scan(self, node: Node, scope: _Scope, attrs: dict[str, Any]) -> list[Any]:
        _require(node.inputs[0] is not None and "directions" not in attrs, "opcheck lacks the Scan of opset 8")
        count = attrs.get("num_scan_inputs", 1)
        state, outputs = node.inputs[:-count], len(node.proto.output) - len(node.inputs) + count

        def sides(side: str, length: int) -> Iterator[tuple[int, int]]:
            axes, backwards = (attrs.get(f"scan_{side}_{key}", [0] * length) for key in ("axes", "directions"))
            return zip(axes, (1 - 2 * one for one in backwards), strict=True)

        read = zip(node.inputs[-count:], sides("input", count), strict=True)
        sequences, scanned = [np.moveaxis(array, axis, 0)[::step] for array, (axis, step) in read], []
        _require(len(set(map(len, sequences))) == 1, "its inputs differ in length")
        for members in zip(*sequences, strict=True):
            rest = self._body(node, scope, attrs.get("body"), [*state, *map(np.asarray, members)], "body")
            scanned.append(rest[len(state) :])
            state = rest[: len(state)]
        made = zip(_stacked(scanned, attrs["body"].output[len(state) :]), sides("output", outputs), strict=True)
        return [*state, *(np.moveaxis(array[::step], 0, axis) for array, (axis, step) in made)]


class _Misfit(Exception):
    pass


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _Misfit(otherwise)


def _stacked(turns: list[list[Any]], declared: Sequence[Any]) -> list[Any]:
    if turns:
        columns = list(zip(*turns, strict=True))
        _require(all(len({one.shape for one in column}) == 1 for column in columns), "its turns give other shapes")
        return [np.stack(column) for column in columns]
    types = [one.type.tensor_type for one in declared]
    return [
        np.zeros((0, *(dim.dim_value for dim in one.shape.dim)), helper.tensor_dtype_to_np_dtype(one.elem_type or 1))
        for one in types
    ]
