"""Rules for op_compat.yaml and op_version.yaml against the ops."""

from collections.abc import Iterator

from opcheck.tools.lint.entry_rules import attr_fault, not_among
from opcheck.tools.registry.compat import Compat
from opcheck.tools.registry.entries import Entry, names
from opcheck.tools.registry.flaws import Flaw
from opcheck.tools.registry.folder import Registry
from opcheck.tools.registry.layout import SPARSE, STATIC

# Control flow, feeding and tensor arrays are written in C++, and have a compat entry only.
_HAND_WRITTEN = {
    *("while", "conditional_block", "select_input", "select_output", "feed", "fetch", "fetch_v2", "assert", "pylayer"),
    *("read_from_array", "write_to_array", "lod_array_length", "tensor_array_to_tensor", "array_to_tensor"),
}
_UNDEFINED = "written in C++, defined elsewhere, or gone"


def check_compat(registry: Registry) -> Iterator[Flaw]:
    undefined = []
    for compat in registry.compat.values():
        for attr, node in compat.extra_attrs.values():
            if fault := attr_fault(attr):
                yield Flaw.at(node, fault[0], compat.name, *fault[1:])
        sparse_name = compat.name.removeprefix("sparse_")
        if entries := registry.spellings(compat.name):
            yield from _check_names(registry, compat, entries)
        elif compat.name not in _HAND_WRITTEN and not registry.spellings(sparse_name, [SPARSE]):
            undefined.append(compat)
    if registry.has_pir:
        for compat in undefined:
            yield Flaw.at(compat.node, "compat-op-undefined", compat.name, f"no file here defines it: {_UNDEFINED}")
    elif undefined:
        listed = ", ".join(compat.name for compat in undefined)
        message = f"entries for ops that this layout does not hold are not checked ({_UNDEFINED}): {listed}"
        yield Flaw.at(undefined[0].node, "compat-op-undefined", None, message)


def _check_names(registry: Registry, compat: Compat, entries: list[Entry]) -> Iterator[Flaw]:
    family = [*entries, *(entry for name in compat.backwards for entry in registry.definitions(name))]
    signatures = [entry.signature for entry in family if entry.signature]
    if len(signatures) < len(family):
        return
    # The generators look a name up among all of an op's arguments, whichever section it stands in.
    current = [name for signature in signatures for name in names((*signature.arguments, *signature.outputs))]
    current += [f"{name}_grad" for name in current]
    extras = {*compat.extra_attrs, *compat.extra_tensors}
    for key, section in compat.renames.items():
        for name, old in section.items():
            if name not in current and extras.isdisjoint((name, old.text())):
                message = f"`{key}` renames {not_among(name, 'an argument or output in any view', current)}"
                yield Flaw.at(old, "compat-name-gone", compat.name, message)
    ops = [compat.name, compat.old_name or "", *compat.backwards, *compat.old_backward_names]
    ops += [entry.name for entry in entries]
    for key, name, node in compat.mentions:
        of_ops = key in ("manual_signature", "get_expected_kernel_type")
        valid = ops if of_ops else [*current, *extras, *compat.old_names.values()]
        if name not in valid:
            what = "this op or a backward of it" if of_ops else "an argument or output in any view"
            yield Flaw.at(node, "compat-name-gone", compat.name, f"`{key}` names {not_among(name, what, valid)}")
    if registry.definitions(compat.name, [STATIC]):  # else the old graph's backward is written in C++
        for name, node in compat.backwards.items():
            if not registry.definitions(name):
                yield Flaw.at(node, "compat-name-gone", compat.name, f"the backward '{name}' is defined in no file")


def check_versions(registry: Registry) -> Iterator[Flaw]:
    for history in registry.versions.values():
        if registry.spellings(history.name, [STATIC]):
            continue
        renamed = registry.renamed(history.name)
        if generated := [name for name in renamed if registry.spellings(name, [STATIC])]:
            message = f"checkpoints register under an op's current name, '{generated[0]}', so these never do"
            yield Flaw.at(history.node, "version-old-name", history.name, message)
        elif not any(registry.spellings(name) for name in (history.name, *renamed)):
            message = f"no file here defines it: {_UNDEFINED}"
            yield Flaw.at(history.node, "version-op-undefined", history.name, message)
