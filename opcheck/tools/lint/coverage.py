"""A registry against the specs: which ops have one, where it differs, and which ops lack symbolic inference."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from opcheck.spec.signature import ATTR_KINDS, Argument
from opcheck.tools.lint.backward_rules import defaults_differ
from opcheck.tools.registry.entries import Entry, Signature
from opcheck.tools.registry.flaws import Flaw
from opcheck.tools.registry.folder import Registry
from opcheck.tools.registry.layout import DENSE_VIEWS, PIR
from opcheck.tools.registry.outlines import Outline


@dataclass(frozen=True)
class Coverage:
    folder: str
    files: int
    views: dict[str, int]  # forward ops in each
    with_spec: dict[str, str]  # the registry's name to the spec's
    without_spec: list[str]
    without_symbolic_inference: dict[str, list[str]] | None  # by file; None for a layout without PIR
    signature_differences: dict[str, list[str]]  # by the registry's name


def measure(registry: Registry, specs: Iterable[Outline]) -> tuple[Coverage, list[Flaw]]:
    ops = registry.forward_names()
    covered = _match(registry, set(ops), list(specs))
    flaws, differences = [], {}
    for name, spec in covered.items():
        # One name has a signature for each view, and the spec need match only one.
        compared = [(list(_differences(spec, e, e.signature)), e) for e in registry.definitions(name) if e.signature]
        if compared and (closest := min(compared, key=lambda pair: len(pair[0])))[0]:
            differences[name] = closest[0]
            flaws.append(closest[1].flaw("args", "spec-differs", f"its spec {'; '.join(closest[0])}"))
    lacking = _without_symbolic_inference(registry)
    for entry in chain(*lacking.values()):
        flaws.append(entry.flaw("interfaces", "no-symbolic-inference", "it has no symbolic shape inference"))
    by_file = {file: [entry.name for entry in entries] for file, entries in lacking.items() if entries}
    coverage = Coverage(
        folder=str(registry.folder),
        files=len(registry.files),
        views={view: len(registry.forward_names([view])) for view in registry.views},
        with_spec={name: spec.op for name, spec in sorted(covered.items())},
        without_spec=[name for name in ops if name not in covered],
        without_symbolic_inference=by_file if lacking else None,
        signature_differences=dict(sorted(differences.items())),
    )
    return coverage, flaws


def _match(registry: Registry, ops: set[str], specs: list[Outline]) -> dict[str, Outline]:
    """With a `registry_name`, a spec's own name may be another op's: our pow is not Paddle's."""
    covered = {name: spec for spec in specs if (name := spec.registry_name or spec.op) in ops}
    matched = {spec.op for spec in covered.values()}
    for spec in specs:
        if spec.op not in matched:
            known_as = (spec.registry_name or spec.op, *spec.aliases)
            candidates = (name for known in known_as for name in (known, *registry.renamed(known)))
            if found := next((name for name in candidates if name in ops), None):
                covered.setdefault(found, spec)
    return covered


def _without_symbolic_inference(registry: Registry) -> dict[str, list[Entry]]:
    """Empty for a Paddle release that has no symbolic shape inference."""
    if not registry.has_pir and not any(entry.has_symbolic_inference for entry in registry.all_entries):
        return {}
    views = [PIR] if registry.has_pir else DENSE_VIEWS
    ops = {entry for name in registry.forward_names() for entry in registry.definitions(name, views)}
    return {
        file: [entry for entry in entries if entry in ops and not entry.has_symbolic_inference]
        for file, entries in registry.entries.items()
    }


def _differences(spec: Outline, entry: Entry, signature: Signature) -> Iterator[str]:
    """Each phrase completes a sentence that starts with "its spec"."""
    ours, theirs = _listed(spec.signature.inputs, spec.optional), _listed(signature.inputs, entry.words("optional"))
    if ours != theirs:
        yield f"has the inputs ({ours}), not ({theirs})"
    own, attrs = ({attr.name: attr for attr in side.attrs} for side in (spec.signature, signature))
    if absent := [name for name in attrs if name not in own and name not in spec.extra]:
        yield f"lacks {', '.join(absent)}"
    if added := [name for name in own if name not in attrs]:
        yield f"adds {', '.join(added)}"
    if (shared := [name for name in own if name in attrs]) != [name for name in attrs if name in own]:
        yield "has its attributes in another order"
    for name in shared:
        if ATTR_KINDS.get(own[name].type) != ATTR_KINDS.get(attrs[name].type):
            yield f"has {name} as {own[name].type}, not {attrs[name].type}"
        elif defaults_differ(own[name], attrs[name]):
            yield f"has {name} = {own[name].default}, not {attrs[name].default}"
    if (ours := _listed(spec.signature.outputs)) != (theirs := _listed(signature.outputs)):
        yield f"has the outputs ({ours}), not ({theirs})"


def _listed(tensors: Iterable[Argument], optional: Collection[str] = ()) -> str:
    return ", ".join(
        "optional " * (tensor.name in optional) + tensor.name + tensor.type.removeprefix("Tensor") for tensor in tensors
    )
