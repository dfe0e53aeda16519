"""Rules for one entry by itself: its signature, and the names that its other keys use."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from opcheck.core.errors import nearest
from opcheck.spec.signature import ATTR_KINDS, Argument, split_commas
from opcheck.tools.registry.compat import Compat
from opcheck.tools.registry.entries import Entry, Signature, names
from opcheck.tools.registry.flaws import Flaw

_LITERALS = ("true", "false", "True", "False", "nullptr")
_CANDIDATE_KEYS = ("kernel.data_type", "kernel.backend", "kernel.layout", "kernel.force_backend")


def not_among(name: str, what: str, valid: Sequence[str]) -> str:
    """`what` describes a valid name for the message, such as "an input"."""
    meant = nearest(name, valid, 0.7)
    return f"'{name}', which is not {what}" + (f"; did you mean '{meant}'?" if meant else "")


def check_entry(entry: Entry, compat: Compat | None = None) -> Iterator[Flaw]:
    if entry.signature:
        yield from _check_arguments(entry, "args", entry.signature.arguments)
        for name, count in Counter(names(entry.signature.outputs)).items():
            if count > 1:
                yield entry.flaw("output", "duplicate-argument", f"two outputs are named '{name}'")
        yield from _check_names(entry, entry.signature)
        yield from check_parameters(entry, entry.signature, compat)
    if entry.forward:
        yield from _check_arguments(entry, "forward", entry.forward.signature.arguments)


def _check_arguments(entry: Entry, key: str, arguments: Sequence[Argument]) -> Iterator[Flaw]:
    attr: Argument | None = None
    defaulted: Argument | None = None
    for name, count in Counter(argument.name for argument in arguments).items():
        if count > 1:
            yield entry.flaw(key, "duplicate-argument", f"two arguments are named '{name}'")
    for argument in arguments:
        if argument.is_tensor:
            if attr:
                message = f"the tensor '{argument.name}' follows the attribute '{attr.name}'"
                yield entry.flaw(key, "argument-order", message)
            if argument.default is not None:
                yield entry.flaw(key, "default-value", f"a tensor has no default; list '{argument.name}' as `optional`")
            continue
        if fault := attr_fault(argument):
            yield entry.flaw(key, *fault)
        if argument.type in ATTR_KINDS:
            attr = argument
        if argument.default is not None:
            defaulted = argument
        elif defaulted and key == "args":
            message = f"'{argument.name}' has no default, and follows '{defaulted.name}', which has one"
            yield entry.flaw(key, "default-order", message)
            defaulted = None


def attr_fault(attr: Argument) -> tuple[str, str, str | None] | None:
    """The rule, message and grade for an attribute whose type or default cannot be read."""
    try:
        attr.as_attr()
    except ValueError as error:
        if attr.type not in ATTR_KINDS:
            return "unknown-type", str(error), None
        if re.search(r"\w::\w|\w\(|^[A-Z][A-Z0-9_]+$", attr.default or ""):
            return None  # C++ that only a compiler can judge
        return "default-value", f"the default of '{attr.name}': {error}", None
    return None


def _check_names(entry: Entry, signature: Signature) -> Iterator[Flaw]:
    inputs, outputs = names(signature.inputs), names(signature.outputs)
    for key, what, valid in (
        ("optional", "an input or an output", inputs + outputs),
        ("intermediate", "an output", outputs),
        ("no_need_buffer", "an input", inputs),
        ("data_transform.skip_transform", "an input", inputs),
        ("data_transform.support_trans_dtype", "an input", inputs),
    ):
        for name in entry.words(key):
            if name not in valid:
                yield entry.flaw(key, "dangling-argument", f"`{key}` names {not_among(name, what, valid)}")
    for key in ("inplace", "view"):
        if key in entry.keys and len(entry.arrows(key)) != entry.text(key).count(",") + 1:
            yield entry.flaw(key, "schema", f"write `{key}` as (x -> out), with commas between pairs")
        for source, target in entry.arrows(key):
            for name, what, valid in ((source, "an input", inputs), (target, "an output", outputs)):
                if name not in valid:
                    yield entry.flaw(key, "dangling-argument", f"`{key}` names {not_among(name, what, valid)}")


def check_parameters(entry: Entry, signature: Signature, compat: Compat | None) -> Iterator[Flaw]:
    arguments = names(signature.arguments)
    for key, name in _parameters(entry):
        valid = arguments + names(signature.outputs) if key in ("composite", "invoke") else arguments
        # PIR can take a kernel's dtype from a C++ function.
        if name in valid or name in _LITERALS or not name.isidentifier() or name.endswith("KernelKey"):
            continue
        message, grade = f"`{key}` passes {not_among(name, 'an argument', valid)}", None
        if compat and (old_name := compat.old_names.get(name)) in valid:
            message, grade = f"`{key}` passes '{name}', which `args` calls '{old_name}'", "warn"
        elif compat and key == "kernel.param" and compat.has_manual_signature(entry.name):
            message, grade = f"{message} (its signature is written by hand)", "warn"
        yield entry.flaw(key, "dangling-parameter", message, grade)


def _parameters(entry: Entry) -> Iterator[tuple[str, str]]:
    """The names and literals that an entry passes to C++, each with the key that passes it."""
    for key in ("kernel.param", "infer_meta.param"):
        yield from ((key, word) for word in entry.words(key))
    for key in _CANDIDATE_KEYS:
        for word in entry.words(key):
            yield from ((key, re.sub(r"complex\((\w+)\)", r"\1", part.strip())) for part in word.split(">"))
    for key in ("composite", "invoke"):
        if call := re.fullmatch(r"[\w:]+\s*\((.*)\)", entry.text(key)):
            # In `x.dtype()` and `transpose_x=false`, only the leading name is checked.
            yield from ((key, re.split(r"[.=]", part)[0].strip()) for part in split_commas(call[1]))
