"""Rules that follow names from one file of a registry to another."""

from collections.abc import Iterator

from opcheck.tools.lint.backward_rules import check_against_forward, check_against_own_line
from opcheck.tools.lint.compat_rules import check_compat, check_versions
from opcheck.tools.lint.entry_rules import check_entry
from opcheck.tools.registry.entries import Entry, names
from opcheck.tools.registry.flaws import Flaw
from opcheck.tools.registry.folder import Registry


def check_registry(registry: Registry) -> Iterator[Flaw]:
    yield from registry.flaws
    for entry in registry.all_entries:
        compat = registry.compat_of(entry.name)
        yield from check_entry(entry, compat)
        yield from check_against_own_line(entry, compat)
    if not registry.is_whole:
        return  # every name in the unreadable file would look undefined
    for entry in registry.all_entries:
        yield from _check_backward_name(registry, entry)
        yield from _check_forward(registry, entry)
    yield from _check_lists(registry)
    yield from check_compat(registry)
    yield from check_versions(registry)


def _check_backward_name(registry: Registry, entry: Entry) -> Iterator[Flaw]:
    for name in entry.words("backward"):
        backwards = [found for found in registry.resolve(name, entry) if found.is_backward]
        if not backwards and "invoke" in entry.keys:
            message = f"its backward '{name}' is defined in no file, so it must be written by hand, as the op is"
            yield entry.flaw("backward", "backward-undefined", message, "note")
        elif not backwards:
            yield entry.flaw("backward", "backward-undefined", f"its backward '{name}' is defined in no file")
        for backward in backwards:
            if backward.forward and backward.forward.name.rstrip("_") != entry.name.rstrip("_"):
                message = f"its backward '{name}' is that of {backward.forward.name} ({registry.place(backward.node)})"
                yield entry.flaw("backward", "forward-mismatch", message)


def _check_forward(registry: Registry, backward: Entry) -> Iterator[Flaw]:
    if not backward.forward:
        return
    name = backward.forward.name
    forwards = registry.resolve(name, backward) or registry.resolve(f"{name}_", backward)
    if not forwards:
        yield backward.flaw("forward", "forward-undefined", f"its forward '{name}' is defined in no file")
        return
    claiming = [forward for forward in forwards if backward.name in forward.words("backward")]
    if not claiming and not any(backward.name in other.words("backward") for other in registry.definitions(name)):
        message = f"{name} ({registry.place(forwards[0].node)}) does not name it as its `backward`"
        yield backward.flaw("forward", "backward-unclaimed", message)
    for forward in claiming or forwards[:1]:
        yield from check_against_forward(backward, forward, registry.place(forward.node))
    yield from _check_against_other_views(registry, backward)


def _check_against_other_views(registry: Registry, backward: Entry) -> Iterator[Flaw]:
    """A backward probably needs an attribute if its entry for another view takes it."""
    others = registry.definitions(backward.name)
    if not (backward.signature and backward.forward and backward in others) or "invoke" in backward.keys:
        return
    compat = registry.compat_of(backward.name)
    old_names, taken = compat.old_names if compat else {}, names(backward.signature.attrs)
    left_out = [
        name
        for name in names(backward.forward.signature.attrs)
        if name not in taken and old_names.get(name) not in taken
    ]
    for other in others:
        if other.signature and (needed := [name for name in left_out if name in names(other.signature.attrs)]):
            message = f"it lacks the forward's {', '.join(needed)}, which it takes at {registry.place(other.node)}"
            yield backward.flaw("args", "backward-lacks-attribute", message, "warn")
            return


def _check_lists(registry: Registry) -> Iterator[Flaw]:
    defined = {entry.name.rstrip("_") for entry in registry.all_entries}
    for mentions in registry.mentions.values():
        for mention in mentions:
            if mention.name.rstrip("_") not in defined:
                yield Flaw.at(mention.node, "listed-op-undefined", mention.name, "it is defined in no file")
