"""Rules for opcheck's own specs that need no reference to be run."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace

from opcheck.core import dtypes
from opcheck.core.errors import UsageError
from opcheck.spec.catalogue import Suite
from opcheck.spec.expression import Expression
from opcheck.spec.model import Spec
from opcheck.spec.parse import OPTIONAL_KEYS, REQUIRED_KEYS, WIRING_KEYS
from opcheck.spec.templates import is_template
from opcheck.spec.yaml_nodes import Node
from opcheck.tools.lint.backward_rules import check_against_forward, check_against_own_line
from opcheck.tools.lint.entry_rules import check_entry, check_parameters
from opcheck.tools.registry.entries import Entry, read_entry
from opcheck.tools.registry.flaws import Flaw, Flaws, name_under

_OF_GRADIENTS = ("kinks", "singular", "gradient_floor", "cancelling_terms")
_OF_A_REFERENCE = ("accuracy", "unjudged", "verify", "conventions")


@dataclass(frozen=True)
class ParsedEntry:
    spec: Spec
    node: Node  # the entry as it is written, without what it inherits

    def flaw(self, key: str, rule: str, message: str, grade: str | None = None) -> Flaw:
        where = next((name for name, _ in self.node.pairs() if name.text() == key), self.node)
        return Flaw.at(where, rule, self.spec.op, message, grade)


class SuiteCheck:
    """Reads each entry of a suite, even if other entries are broken."""

    def __init__(self, suite: Suite) -> None:
        self.flaws = Flaws()
        self.loaded: list[ParsedEntry] = []
        self._entries: dict[str, Entry] = {}  # as the registry's rules see them
        self._backwards: list[Entry] = []
        self._is_whole = True
        for path in suite.files:
            try:
                nodes = suite.entries(path)
            except UsageError as error:
                self.flaws.append(Flaw.of_error(error, "yaml", None, path))
                self._is_whole = False
                continue
            for node in nodes:
                self._read(suite, node)
        self.flaws += self._check_names()
        for backward in self._backwards:
            self.flaws += self._check_backward(backward)
        for loaded in self.loaded:
            self.flaws += _check_use(loaded)

    def _read(self, suite: Suite, node: Node) -> None:
        if name_under(node, "backward_op"):
            if backward := read_entry(node, True, self.flaws):
                if earlier := self._entries.get(backward.name):
                    self.flaws.append(backward.flaw("", "duplicate-op", f"the name is taken at {earlier.node.origin}"))
                self._backwards.append(backward)
                self._entries[backward.name] = backward
            return
        if is_template(node):
            with self.flaws.catching("schema", None, node):
                node.mapping("key", {"template", *REQUIRED_KEYS, *OPTIONAL_KEYS, *WIRING_KEYS} - {"op"})
                suite.templates.ancestors(node)
            return
        whole = node
        with suppress(UsageError):  # parsing reports it below
            whole = suite.expanded(node)
        # The spec's parser checks the keys, so the registry reader's complaints about them are dropped.
        entry = read_entry(whole, False, Flaws())
        if entry:
            self._entries.setdefault(entry.name, entry)
        with self.flaws.catching("schema", entry.name if entry else None, node):
            self.loaded.append(ParsedEntry(suite.parse(node), node))
            if entry and entry.signature:
                self.flaws += check_parameters(entry, entry.signature, None)

    def _check_names(self) -> Iterator[Flaw]:
        own = {loaded.spec.op for loaded in self.loaded}
        bundled_names = {path.stem for path in Suite.bundled().files} - own
        owners: dict[str, Spec] = {}
        for loaded in self.loaded:
            for position, name in enumerate(loaded.spec.names):
                key = "aliases" if position else "op"
                if (owner := owners.setdefault(name, loaded.spec)) is not loaded.spec:
                    yield loaded.flaw(key, "duplicate-op", f"the name '{name}' is taken at {owner.origin}")
                elif name in bundled_names:
                    yield loaded.flaw(key, "alias-taken", f"'{name}' is a bundled op, and will go on meaning that one")

    def _check_backward(self, backward: Entry) -> Iterator[Flaw]:
        yield from check_entry(backward)
        yield from check_against_own_line(backward)
        if not backward.forward:
            return
        name = backward.forward.name
        namesakes = [one.spec.op for one in self.loaded if one.spec.compatibility.registry_name == name]
        claimants = [entry for entry in self._entries.values() if backward.name in entry.words("backward")]
        if forward := self._entries.get(namesakes[0] if namesakes else name):
            if forward not in claimants:
                message = f"{forward.name} ({forward.node.origin}) does not name it as its `backward`"
                yield backward.flaw("forward", "backward-unclaimed", message)
            yield from check_against_forward(backward, forward, forward.node.origin)
        elif self._is_whole:
            yield backward.flaw("forward", "forward-undefined", f"its forward '{name}' has no spec in this suite")
        for entry in claimants:
            if forward and entry is not forward:
                yield entry.flaw("backward", "forward-mismatch", f"its backward '{backward.name}' is that of {name}")


def _check_use(loaded: ParsedEntry) -> Iterator[Flaw]:
    spec, keys = loaded.spec, loaded.node.mapping()
    if spec.definition.reference is None:
        yield loaded.flaw("op", "signature-only", "it has no `reference`, so only `opcheck shapecheck` can use it")
    for needed, is_given, dependants in (
        ("backward", spec.gradient.backward, _OF_GRADIENTS),
        ("reference", spec.definition.reference, _OF_A_REFERENCE),
    ):
        for key in dependants:
            if key in keys and not keys[key].is_null and not is_given:
                yield loaded.flaw(key, "unused-key", f"`{key}` has no effect without `{needed}`")
    if spec.gradient.floor and not spec.elementwise:
        yield loaded.flaw("gradient_floor", "unused-key", "`gradient_floor` has no effect without `elementwise: true`")
    if spec.gradient.cancelling_terms and spec.elementwise:
        yield loaded.flaw("cancelling_terms", "unused-key", "an elementwise op has `gradient_floor` for this")
    all_dtypes = {*spec.dtypes, *spec.dtype_rules.framework_only}.union(*(tensor.dtypes for tensor in spec.inputs))
    if spec.gradient.backward and all_dtypes.isdisjoint(dtypes.INEXACT):
        yield loaded.flaw("backward", "unused-key", "`backward` has no effect: no input has a float or complex dtype")
    lets = spec.shape_rules.let
    used = set(_names_in(replace(spec, shape_rules=replace(spec.shape_rules, let={}))))
    while reached := {name for let in used & set(lets) for name in lets[let].names} - used:
        used |= reached
    for name, node in keys["let"].mapping().items() if lets and "let" in keys else ():
        if name in lets and name not in used:
            yield Flaw.at(node, "unused-let", spec.op, f"no rule uses '{name}'")


def _names_in(value: object) -> Iterator[str]:
    """Walks a spec's fields, so that a new key's expressions count without being listed here."""
    if isinstance(value, Expression):
        yield from value.names
    elif isinstance(value, Mapping):
        yield from _names_in(tuple(value.values()))
    elif isinstance(value, tuple):
        for member in value:
            yield from _names_in(member)
    elif is_dataclass(value):
        yield from _names_in(tuple(getattr(value, field.name) for field in fields(value)))
