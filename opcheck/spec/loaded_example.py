"""A reference file's function or module, loaded, at any call of its family. It runs the user's code."""

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from opcheck.core.arrays import NUMPY_DTYPES, Array, dtype_name
from opcheck.core.errors import OutsideDomainError, UsageError
from opcheck.core.source_files import where_raised
from opcheck.spec.example import Argument, Example, Point
from opcheck.spec.reference_file import ReferenceFile, seed_everything

Arrays = Mapping[str, Array]
Attrs = Mapping[str, Any]
_KEPT_PARAMETERS = 2**24  # elements, in all the modules that stay built
_KEPT_MODULES = 256
_PROCESS_LOADED: dict[str, "LoadedExample"] = {}


def as_array(value: Any) -> Array | None:
    """None if the value is not a tensor."""
    if is_torch_tensor(value):
        from opcheck.core.torch_tensors import to_array

        return to_array(value)
    return value if isinstance(value, np.ndarray) else None


def is_torch_tensor(value: Any) -> bool:
    return type(value).__module__.startswith("torch") and hasattr(value, "detach")


def _with_changes(
    arguments: list[Any], named: dict[str, Any], changes: list[tuple[Argument, Any]]
) -> tuple[list[Any], dict[str, Any]]:
    for argument, value in changes:
        if argument.position is None:
            named[argument.name] = value
        else:
            arguments[argument.position] = value
    return arguments, named


class Modules:
    """A module class, built with each call's constructor arguments. What is no class stays as it is."""

    def __init__(self, loaded: "LoadedExample", member: Any, prepare: Callable[[Any, Attrs], None] | None = None):
        self._loaded, self._member, self._prepare = loaded, member, prepare
        self._built: dict[str, tuple[Any, int]] = {}

    def at(self, attrs: Attrs) -> Any:
        example = self._loaded.example
        changes = example.changed(attrs, for_constructor=True)
        if (key := repr((changes, example.eval_mode))) not in self._built:
            if len(self._built) >= _KEPT_MODULES or sum(size for _, size in self._built.values()) > _KEPT_PARAMETERS:
                self._built.clear()
            built = self._member
            if inspect.isclass(built):
                arguments, named = _with_changes(*self._loaded.file.init_arguments(), changes)
                built = built(*arguments, **named)
            is_module = hasattr(built, "named_parameters")
            built = built.eval() if example.eval_mode and is_module else built
            if self._prepare:
                self._prepare(built, attrs)
            tensors = (*built.parameters(), *built.buffers()) if is_module else ()
            self._built[key] = built, sum(one.numel() for one in tensors)
        return self._built[key][0]

    def forget_large(self) -> None:
        self._built = {key: kept for key, kept in self._built.items() if kept[1] <= _KEPT_PARAMETERS}


class LoadedExample:
    def __init__(self, example: Example, file: ReferenceFile | None = None) -> None:
        self.example, self.file = example, file or ReferenceFile(Path(example.path), example.settings)
        self.targets = Modules(self, self.file.members[example.name])
        self.output_shapes: dict[str, list[tuple[int, ...]]] = {}  # by `call_key`, of the calls that have been made

    @staticmethod
    def of(example: Example) -> "LoadedExample":
        """One for all that a process does with the example, so that its modules are built once."""
        if example.token not in _PROCESS_LOADED:
            _PROCESS_LOADED.clear()
            _PROCESS_LOADED[example.token] = LoadedExample(example)
        return _PROCESS_LOADED[example.token]

    def own_inputs(self, point: Point, seed: int) -> dict[str, Array]:
        """The file's own tensors, at shapes as near to the point's as its variables reach."""
        example = self.example
        given = self.file.example(seed, example.variables_at(point))
        values = [given[name] for name in example.positional] if isinstance(given, dict) else given
        found = {name: as_array(value) for name, value in zip(example.positional, values, strict=False)}
        if any(found.get(name) is None for name in example.inputs):
            raise UsageError(f"{example.path}: the example inputs are not the same tensors on every call")
        return {name: np.asarray(found[name], NUMPY_DTYPES[dtype]) for name, dtype in example.inputs.items()}

    def parameters(self, attrs: Attrs) -> dict[str, Any]:
        """Those that can be inputs, as the module initialises them."""
        own = dict(self.targets.at(attrs).named_parameters()) if self.example.parameters else {}
        return {label: own[name] for label, name in self.example.parameters.items() if name in own}

    def call(
        self, target: Any, tensors: Mapping[str, Any], attrs: Attrs, names: Mapping[str, str], **buffers: Any
    ) -> list[Any]:
        """Calls the reference or a candidate. `names` has a module's name for each parameter among the tensors."""
        example = self.example
        values = {label: one.value for label, one in example.arguments.items()} | {**example.constants, **tensors}
        for name, kind in example.float8.items():
            import torch

            values[name] = values[name].to(getattr(torch, kind))
        given = [values[name] for name in example.positional]
        arguments, named = _with_changes(given, buffers, example.changed(attrs, for_constructor=False))
        present = [label for label in example.parameters if label in tensors]
        if example.is_random:
            seed_everything(0)
        if hasattr(target, "named_parameters"):
            from opcheck.core.torch_tensors import with_state

            parameters = {names[label]: tensors[label] for label in present if label in names}
            result = with_state(target, parameters, arguments, named, self.float_dtype(tensors))
        else:  # in place of a module, a function takes the parameters after the inputs
            result = target(*arguments, *(tensors[label] for label in present), **named)
        results = [] if result is None else list(result) if isinstance(result, list | tuple) else [result]
        return results + [_copied(values[name]) for name in example.written]

    def float_dtype(self, tensors: Mapping[str, Any]) -> Any:
        """The dtype under test, as torch has it. None if no tensor shows it."""
        example = self.example
        names = [*(name for name, dtype in example.inputs.items() if dtype == example.dtype), *example.parameters]
        return next((tensors[n].dtype for n in names if n in tensors and tensors[n].is_floating_point()), None)

    def run(
        self, inputs: Arrays, attrs: Attrs, leaves: Sequence[str] = (), mode: AbstractContextManager[Any] | None = None
    ) -> tuple[list[Any], dict[str, Any]]:
        """The reference's results, and the tensors that it was given. Raises OutsideDomainError if it raises."""
        tensors: dict[str, Any] = {key: np.array(array) for key, array in inputs.items()}  # it may work in place
        try:
            with ExitStack() as stack:
                stack.enter_context(warnings.catch_warnings())
                warnings.simplefilter("ignore")  # they are about calls that its author never made
                target, given = self.targets.at(attrs), tensors
                if self.example.framework == "torch":
                    tensors, given = self._as_torch(tensors, leaves, stack, mode)
                return self.call(target, given, attrs, self.example.parameters), tensors
        except Exception as error:
            place = where_raised(error, self.file.path)
            raise OutsideDomainError(f"{place}: {type(error).__name__}: {error}") from error

    def _as_torch(
        self, arrays: Arrays, leaves: Sequence[str], stack: ExitStack, mode: AbstractContextManager[Any] | None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        import torch

        from opcheck.core import aten_modes, torch_tensors

        tensors = {key: torch_tensors.to_tensor(array).requires_grad_(key in leaves) for key, array in arrays.items()}
        stack.enter_context(torch.set_grad_enabled(bool(leaves)))
        given = tensors | {key: tensors[key].clone() for key in leaves}
        stack.enter_context(torch_tensors.default_dtype(dtype := self.float_dtype(tensors)))
        if mode:
            stack.enter_context(mode)
        if dtype == torch.float64 and self.example.needs_widening:
            stack.enter_context(aten_modes.Widening(getattr(torch, self.example.dtype)))
        return tensors, given

    def results(self, inputs: Arrays, attrs: Attrs, mode: AbstractContextManager[Any] | None = None) -> list[Array]:
        """In the inputs' own dtypes."""
        values = self.run(inputs, attrs, mode=mode)[0]
        arrays = [np.asarray(value) if (array := as_array(value)) is None else array for value in values]
        if not all(dtype_name(array) in NUMPY_DTYPES for array in arrays):
            raise OutsideDomainError("it must return a tensor or a tuple of tensors")
        self.output_shapes[self.call_key({k: v.shape for k, v in inputs.items()}, attrs)] = [a.shape for a in arrays]
        return arrays

    def call_key(self, shapes: Mapping[str, Any], attrs: Attrs) -> str:
        return repr(list(self.example.point_of(shapes, attrs).values()))


def _copied(tensor: Any) -> Any:
    return tensor.clone() if hasattr(tensor, "clone") else tensor.copy()
