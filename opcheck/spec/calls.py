"""A spec's `calls`: what the op is called in each dialect."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from opcheck.core.errors import UsageError
from opcheck.spec.patterns import Pattern, parse_pattern
from opcheck.spec.records import Calls, Function, Prototype

if TYPE_CHECKING:  # the kernels' interpreter imports this module, and need not have PyYAML
    from opcheck.spec.yaml_nodes import Node

DIALECTS = ("aten", "onnx", "array_api", "paddle", "paddle_lite", "jax")
OPERATOR = "operator"  # the op's function in Python's `operator` module, which takes numbers in every framework
_BACKWARD = "aten_backward"
_NOT_IN_PLACE = "not in place"
# By dialect, the name of a function's in-place form.
_IN_PLACE: dict[str, Callable[[str], str]] = {
    "aten": lambda name: name.replace(".", "_.", 1),
    "paddle": lambda name: f"{name}_",
}


def read_calls(node: "Node", prototype: Prototype, find_function: Callable[["Node"], Function]) -> Calls:
    """Keeps the patterns as text: a run needs one dialect's, and parsing them all would slow every start."""
    lines = {key: value.items() for key, value in node.mapping("dialect", (*DIALECTS, OPERATOR, _BACKWARD)).items()}
    backward = tuple(line.text() for line in lines.pop(_BACKWARD, ()))
    functions = {}
    for line in (line for each in lines.values() for line in each):
        label = "".join(f" {line.text()}".partition(" via ")[2].partition("(")[0].split()[:1])
        if "." in label:
            functions[label] = find_function(line.with_text(label))
    texts = {key: tuple((" ".join(line.text().split()), line.origin) for line in each) for key, each in lines.items()}
    return Calls(prototype, texts, backward, functions)


def checked(calls: Calls) -> Calls:
    """A user's calls, with every mistake in their patterns reported now."""
    for dialect in calls.texts:
        patterns_of(calls, dialect)
    return replace(calls, is_bundled=False)


def inherited(calls: Calls, heir: Prototype) -> Calls:
    """For a spec that shadows a bundled op. It passes its required tensors by position, and all else by name."""
    theirs, ours = ([tensor for tensor in one.inputs if not tensor.optional] for one in (calls.prototype, heir))
    needed = {attr.name for attr in calls.prototype.attrs if attr.required}
    return calls if len(theirs) == len(ours) and needed <= {attr.name for attr in heir.attrs} else Calls()


def patterns_of(calls: Calls, dialect: str) -> list[Pattern]:
    """In the spec's order, followed by the in-place forms that they imply."""
    patterns, texts = [], calls.texts.get(dialect, ())
    for text, origin in texts:
        try:
            patterns += [parse_pattern(text, origin, calls.prototype)] if text != _NOT_IN_PLACE else []
        except ValueError as error:
            raise UsageError(f"{origin}: {error}") from None
    is_spelt_out = len(patterns) < len(texts) or any(pattern.is_in_place for pattern in patterns)
    if is_spelt_out or not calls.prototype.inplace or dialect not in _IN_PLACE:
        return patterns
    return patterns + [
        replace(
            pattern,
            names=tuple(map(_IN_PLACE[dialect], pattern.names)),
            function=pattern.function and f"{pattern.function}_",
            is_implied=True,
        )
        for pattern in patterns
    ]


def call_names(calls: Calls) -> dict[str, list[str]]:
    """Paddle's implied in-place forms are left out, because its releases differ in which of them exist."""
    names = {}
    for dialect in DIALECTS:
        patterns = [one for one in patterns_of(calls, dialect) if dialect == "aten" or not one.is_implied]
        backward = calls.aten_backward if dialect == "aten" else ()
        names[dialect] = list(dict.fromkeys([*(name for one in patterns for name in one.names), *backward]))
    return names
