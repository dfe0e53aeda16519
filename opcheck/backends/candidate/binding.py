"""Finds in a kernel file the function or module that answers to a reference, and gives it the reference's signature."""

import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from opcheck.backends.candidate.twins import paired
from opcheck.backends.frameworks.callables import plain_function
from opcheck.backends.kernel_file import KernelFile
from opcheck.cases.case import Case
from opcheck.core.declaration import undescribed
from opcheck.core.errors import UsageError
from opcheck.core.source_files import load_module, where_raised
from opcheck.spec.example import Example
from opcheck.spec.loaded_example import Attrs, LoadedExample, Modules, is_torch_tensor
from opcheck.spec.measured_shapes import run_on_plain_values
from opcheck.spec.model import Spec
from opcheck.spec.reference_file import candidates_in, generator_states, is_module

_USUAL_NAMES = ("ModelNew", "Model", "candidate", "kernel")
_LARGEST_OBSERVED = 2**24  # elements of a call that is made once more, to see what it runs


def answering_to(file: KernelFile, spec: Spec, example: Example) -> KernelFile:
    """The file with one kernel, under the spec's name."""
    members = {name: undescribed(member)[0] for name, member in file.members.items()}
    name = _chosen(file.path, candidates_in(members), example)
    target, keys = undescribed(file.members[name])
    candidate = Candidate(file, name, target if is_module(target) else plain_function(target), spec, example)
    answer = KernelFile(file.path, file.version, file.framework or example.framework, file.members)
    answer.functions[spec.op], answer.observer = candidate.kernel(), candidate.observed
    answer.own_names = {spec.op + suffix: name + suffix for suffix in ("", "_grad", "_double_grad")}
    # Kernels that are written for one example seldom take strides, and nothing says that they must.
    own: dict[str, Any] = {"contiguous": True} | {key: value for key, value in keys.items() if key != "op"}
    overwrites = sorted({*own.get("overwrites", ()), *example.overwritten})
    answer.keys[spec.op] = own | ({"overwrites": overwrites} if overwrites else {})
    for suffix in ("_grad", "_double_grad"):
        if name + suffix in file.functions:
            answer.functions[spec.op + suffix] = file.functions[name + suffix]
            answer.keys[spec.op + suffix] = file.keys[name + suffix]
    return answer


def _chosen(path: Path, names: list[str], example: Example) -> str:
    preferred = ["ModelNew", example.name, *_USUAL_NAMES] if example.is_module else [example.name, *_USUAL_NAMES]
    if name := next((name for name in preferred if name in names), names[0] if len(names) == 1 else None):
        return name
    wanted = "a module called ModelNew" if example.is_module else f"a function called {example.name}"
    raise UsageError(f"{path}: it needs {wanted}" + (f"; it defines {', '.join(names)}" if names else ""))


def _parameters(function: Callable[..., Any]) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        return []


class Candidate:
    def __init__(self, file: KernelFile, name: str, target: Any, spec: Spec, example: Example) -> None:
        self._file, self._spec, self._example, self._is_built = file, spec, example, inspect.isclass(target)
        self._loaded = LoadedExample.of(example)
        self._buffers = [] if is_module(target) else [one for one in _parameters(target) if one in spec.outputs_by_name]
        self._names: WeakKeyDictionary[Any, dict[str, str]] = WeakKeyDictionary()  # of each module's parameters
        self._targets = Modules(self._loaded, target, self._pair if is_module(target) else None)
        self._first = example.attrs_at(example.fixed[0] if example.fixed else example.usual)
        self._draws: dict[str, list[Any]] = {}
        self._latest: Mapping[str, Any] = {}
        self._has_been_observed = False
        if is_module(target):
            self._check_module(name)

    def _check_module(self, name: str) -> None:
        example, path = self._example, self._file.path
        is_example = not example.changed(self._first, for_constructor=True)
        try:
            module = self._targets.at(self._first)
        except Exception as error:
            if not is_example:
                return  # it may take only the example's arguments
            raise UsageError(f"{where_raised(error, path)}: {name}: {type(error).__name__}: {error}") from None
        lacking = (label for label in example.parameters if label not in self._names[module])
        for label, parameter in ((label, self._loaded.parameters(self._first).get(label)) for label in lacking):
            if parameter is not None:
                mend = "both must share them" if is_example else "if its sizes are fixed, give --fixed-shapes"
                wanted = f"of shape {list(parameter.shape)} for the reference's {example.parameters[label]}"
                raise UsageError(f"{path}: {name} has no parameter {wanted}; {mend}")

    def _pair(self, module: Any, attrs: Attrs) -> None:
        twins = paired(self._loaded.targets.at(attrs), module) if self._example.is_module else {}
        self._names[module] = {label: twins[own] for label, own in self._example.parameters.items() if own in twins}
        self._loaded.targets.forget_large()

    def kernel(self) -> Callable[..., Any]:
        spec, required = self._spec, list(self._example.inputs)

        def kernel(*tensors: Any, **named: Any) -> Any:
            self._latest = dict(zip(required, tensors, strict=True)) | named
            results = self._call(self._latest)
            return None if not results else results[0] if len(results) == 1 == len(spec.outputs) else tuple(results)

        names = (*required, *spec.named_arguments, *self._buffers)
        parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
        kernel.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return kernel

    def _call(self, given: Mapping[str, Any]) -> list[Any]:
        example = self._example
        attrs = {label: given[label] for label in example.arguments}
        changes = example.changed(attrs, for_constructor=True)
        if changes and not self._is_built and changes != example.changed(self._first, for_constructor=True):
            raise NotImplementedError("it is no class, so it cannot be given other constructor arguments")
        tensors = {key: given[key] for key in self._spec.inputs_by_name if given[key] is not None}
        target = self._targets.at(attrs)
        names = self._names[target] if is_module(target) else {}
        results = self._loaded.call(target, tensors, attrs, names, **{name: given[name] for name in self._buffers})
        if example.is_random and generator_states() != self._draws_of_the_reference(tensors, attrs):
            raise NotImplementedError("it draws other random numbers than the reference, so they cannot be compared")
        returned = len(self._spec.outputs) - len(example.written)
        # Beside the stores that the reference makes, a candidate may also return what it has written to.
        return results[len(results) - len(example.written) :] if example.written and not returned else results

    def _draws_of_the_reference(self, tensors: Mapping[str, Any], attrs: Attrs) -> list[Any]:
        shapes = {name: tuple(tensors[name].shape) for name in self._example.inputs}
        if (key := self._loaded.call_key(shapes, attrs)) not in self._draws:
            run_on_plain_values(self._loaded, shapes, dict(attrs))
            self._draws[key] = generator_states()
        return self._draws[key]

    def observed(self, case: Case) -> dict[str, Any]:
        """What the first call of a process ran, and where a traced call departs. Each takes a call of its own."""
        given, self._latest = self._latest, {}
        is_wanted = case.traced or (not self._has_been_observed and case.size <= _LARGEST_OBSERVED)
        if not (is_wanted and "torch" in sys.modules and any(map(is_torch_tensor, given.values()))):
            return {}
        from opcheck.backends.candidate.activity import activity
        from opcheck.backends.candidate.departure import departure

        def again() -> None:
            self._call(
                {key: value.detach().clone() if is_torch_tensor(value) else value for key, value in given.items()}
            )

        self._has_been_observed = True
        try:
            if case.traced:
                return {"departure": departure(self._loaded, self._targets.at(case.attrs), again, case)}
            names = vars(load_module(self._file.path)) if self._file.version else {}
            return activity(again, names, self._example.calls)
        except Exception:  # the call itself has been judged, and this would only have added a note
            return {}
