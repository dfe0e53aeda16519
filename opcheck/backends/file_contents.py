"""What a kernel file holds beside its kernels, and what `--all` says of that."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from opcheck.core.errors import nearest
from opcheck.spec.calling import Binding
from opcheck.spec.model import Spec

# What people call an op's kernels, by the suffix that opcheck looks for.
_OTHER_SUFFIXES = {"": "forward|fwd|kernel|op|impl|cuda|cpu|triton", "_grad": "backward|bwd|vjp|gradient|grad_kernel"}


@dataclass(frozen=True)
class FileContents:
    imported: list[str] = field(default_factory=list)  # the names of functions that it only imports
    helpers: dict[str, inspect.Signature | None] = field(default_factory=dict)  # those that its other functions call

    def is_only_a_helper(self, spec: Spec) -> bool:
        """Whether a function that has the op's name serves other functions, and cannot take the op's arguments."""
        if (signature := self.helpers.get(spec.op)) is None:
            return False

        def stand_in() -> None: ...

        stand_in.__signature__ = signature  # type: ignore[attr-defined]
        try:
            kernel = Binding.forward(stand_in, spec, [*spec.extra_defaults, *spec.outputs_by_name])
        except ValueError:
            return True
        return any(attr.required and attr.name not in kernel.by_name for attr in spec.attrs)


def plain_signature(function: Callable[..., Any]) -> inspect.Signature | None:
    """Without annotations and default values, which might not cross to another process."""
    if not inspect.isfunction(function):
        return None
    parameters = inspect.signature(function).parameters.values()
    empty = inspect.Parameter.empty
    return inspect.Signature(
        [p.replace(annotation=empty, default=empty if p.default is empty else None) for p in parameters]
    )


def passed_over(defined: Collection[str], contents: FileContents, valid: Collection[str]) -> Iterator[str]:
    """Notes on what looks like a kernel and is none. `valid` has every name that a kernel can have."""
    for name in (name for name in defined if name not in valid and not name.startswith("_")):
        match = _without_suffix(name, valid) or nearest(name, valid, cutoff=0.8)
        if match and match not in defined:
            yield f"{name} is not checked: no op has that name; did you mean {match}?"
    if imported := [name for name in contents.imported if name in valid]:
        example = f"`import module` and `{imported[0]} = module.{imported[0]}`"
        yield f"only imported, so not checked: {', '.join(imported[:8])}; to check one, write {example}"


def _without_suffix(name: str, valid: Collection[str]) -> str | None:
    renamed = (re.sub(f"_({others})$", suffix, name) for suffix, others in reversed(_OTHER_SUFFIXES.items()))
    return next((other for other in renamed if other in valid), None)
