"""Finds in a kernel file the function or module that answers to a reference, and gives it the reference's signature."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from opcheck.backends.frameworks.callables import plain_function
from opcheck.backends.kernel_file import KernelFile
from opcheck.declaration import undescribed
from opcheck.errors import UsageError
from opcheck.source_files import where_raised
from opcheck.spec.model import Example, Spec
from opcheck.specless.reference_file import ReferenceFile, candidates_in, is_module

_USUAL_NAMES = ("ModelNew", "Model", "candidate", "kernel")


def answering_to(file: KernelFile, spec: Spec) -> KernelFile:
    """The file with one kernel, under the spec's name."""
    example = spec.example
    assert example is not None
    members = {name: undescribed(member)[0] for name, member in file.members.items()}
    name = _chosen(file.path, candidates_in(members), example)
    target, keys = undescribed(file.members[name])
    buffers: list[str] = []
    if is_module(target):
        call = _module_call(file.path, name, target, spec, example)
    else:
        target = plain_function(target)
        buffers = [one for one in _parameters(target) if one in spec.outputs_by_name]
        call = partial(_function_call, target, example, buffers)
    answer = KernelFile(file.path, file.version, file.framework or example.framework, file.members)
    answer.functions[spec.op] = _with_signature(call, spec, buffers)
    # Kernels that are written for one example seldom take strides, and nothing says that they must.
    answer.keys[spec.op] = {"contiguous": True} | {key: value for key, value in keys.items() if key != "op"}
    for suffix in ("_grad", "_double_grad"):
        if name + suffix in file.functions:
            answer.functions[spec.op + suffix] = file.functions[name + suffix]
            answer.keys[spec.op + suffix] = file.keys[name + suffix]
    return answer


def _function_call(function: Any, example: Example, buffers: list[str], given: Mapping[str, Any]) -> Any:
    """In place of a module, it takes the parameters after the inputs."""
    tensors = (given[name] for name in (*example.arguments, *example.parameters))
    return function(*tensors, **{name: given[name] for name in buffers})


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


def _with_signature(call: Callable[[Mapping[str, Any]], Any], spec: Spec, buffers: list[str]) -> Callable[..., Any]:
    def kernel(*tensors: Any, **named: Any) -> Any:
        return call(spec.extra_defaults | dict(zip(spec.inputs_by_name, tensors, strict=True)) | named)

    parameters = [
        inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in (*spec.inputs_by_name, *buffers)
    ]
    kernel.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return kernel


def _module_call(
    path: Path, name: str, module: Any, spec: Spec, example: Example
) -> Callable[[Mapping[str, Any]], Any]:
    from opcheck.specless.torch_calls import with_state

    reference = ReferenceFile(Path(example.path))
    theirs = reference.target(example.name) if example.is_module else None
    if inspect.isclass(module):
        arguments, named = reference.init_arguments()
        try:
            module = module(*arguments, **named)
        except Exception as error:
            raise UsageError(f"{where_raised(error, path)}: {name}: {type(error).__name__}: {error}") from None
    module = module.eval() if example.evaluates else module
    twins = _twins(
        dict(theirs.named_parameters()) if theirs else {}, dict(module.named_parameters()), f"{path}: {name}"
    )

    def call(given: Mapping[str, Any]) -> Any:
        parameters = {twins[own]: given[label] for label, own in example.parameters.items()}
        return with_state(
            module, parameters, [given[one] for one in example.arguments], given[spec.data_inputs[0]].dtype
        )

    return call


def _twins(theirs: Mapping[str, Any], ours: Mapping[str, Any], where: str) -> dict[str, str]:
    """For each of the reference's parameters, the one of the same name, or value, or else the next of its shape."""
    twins: dict[str, str] = {}
    tests: tuple[Callable[[str, str], bool], ...] = (
        lambda one, other: one == other,
        lambda one, other: bool((theirs[one] == ours[other].cpu()).all()),
        lambda one, other: True,
    )
    for matches in tests:
        for one in [name for name in theirs if name not in twins]:
            free = [other for other in ours if other not in twins.values() and ours[other].shape == theirs[one].shape]
            if twin := next((other for other in free if matches(one, other)), None):
                twins[one] = twin
    for name in [name for name in theirs if name not in twins]:
        shape = list(theirs[name].shape)
        raise UsageError(f"{where} has no parameter of shape {shape} for the reference's {name}; both must share them")
    return twins
