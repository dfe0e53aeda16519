"""Records the call of a candidate for `--reference` as its author would write it."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from opcheck.spec.example import Example
from opcheck.spec.loaded_example import LoadedExample
from opcheck.spec.model import Spec
from opcheck.spec.reference_file import is_module
from opcheck.tools.reproduce.program import Statement
from opcheck.tools.reproduce.tape import Tape, Untraceable


class RecordedCandidate:
    """The backend calls a kernel with a case's arguments, and the script calls the file's own function or module."""

    def __init__(self, tape: Tape, spec: Spec, example: Example, member: Any, source: str) -> None:
        self._tape, self._spec, self._example, self._source = tape, spec, example, source
        self._is_module = is_module(member)

    def wrapping(self, kernel: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(kernel)
        def recorded(*tensors: Any, **named: Any) -> Any:
            tape = self._tape
            call = self._call(dict(zip(self._example.inputs, tensors, strict=True)) | named)
            pattern = call.replace("{", "{{").replace("}", "}}")
            return tape.record(lambda: kernel(*tape.real(tensors), **tape.real(named)), pattern, is_effect=True)

        return recorded

    def _call(self, given: Mapping[str, Any]) -> str:
        example, tape = self._example, self._tape
        tensors = {key: given[key] for key in self._spec.inputs_by_name if given[key] is not None}
        attrs = {label: given[label] for label in example.arguments}
        values = {label: one.value for label, one in example.arguments.items()} | {**example.constants, **tensors}
        sources = {name: self._literal(name, values[name]) for name in example.positional}
        for name, kind in example.float8.items():
            sources[name] = self._assigned(f"{name}_float8", f"{sources[name]}.to(torch.{kind})")
        arguments = [sources[name] for name in example.positional]
        named = {name: tape.source(given[name]) for name in self._spec.outputs_by_name if name in given}
        for argument, value in example.changed(attrs, for_constructor=False):
            if argument.position is None:
                named[argument.name] = tape.source(value)
            else:
                arguments[argument.position] = tape.source(value)
        parameters = {own: tape.source(tensors[label]) for label, own in example.parameters.items() if label in tensors}
        if self._is_module:
            with tape.unrecorded():
                dtype = LoadedExample.of(example).float_dtype(tape.real(tensors))
            parts = self._built(attrs), f"[{', '.join(arguments)}]", _table(named), _table(parameters), str(dtype)
            call = f"call_module({', '.join(parts)})"
        else:
            words = [*arguments, *parameters.values(), *(f"{name}={source}" for name, source in named.items())]
            call = f"{self._source}({', '.join(words)})"
        if example.is_random:
            tape.add(Statement("seed_everything(0)"))
        written = ", ".join(sources[name] for name in example.written)
        return f"with_written({call}, [{written}], {len(self._spec.outputs)})" if written else call

    def _built(self, attrs: Mapping[str, Any]) -> str:
        example, words = self._example, ["reference", self._source]
        changes = example.changed(attrs, for_constructor=True)
        by_place = {one.name if one.position is None else one.position: value for one, value in changes}
        words += [f"like=reference.{example.name}"] * example.is_module
        words += [f"changes={self._tape.source(by_place)}"] * bool(changes) + ["training=False"] * example.eval_mode
        if changes:
            self._tape.add(Statement(f"# Built with {', '.join(f'{one.name}={value!r}' for one, value in changes)}."))
        return self._assigned("module", f"build({', '.join(words)})")

    def _assigned(self, name: str, source: str) -> str:
        return str(self._tape.add(Statement(source, self._tape.variable(name))).target)

    def _literal(self, name: str, value: Any) -> str:
        if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
            return str(value)
        try:
            return self._tape.source(value)
        except Untraceable:
            raise Untraceable(f"the argument {name} is a {type(value).__name__}, which has no literal") from None


def _table(sources: Mapping[str, str]) -> str:
    return f"{{{', '.join(f'{name!r}: {source}' for name, source in sources.items())}}}"
