"""The text of a spec that has the signature, backward, old names and versions of a registry's op."""

import json
import keyword
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import yaml

from opcheck.core.errors import UsageError, unknown
from opcheck.spec.signature import Argument, parse_default
from opcheck.tools.registry.entries import Entry, Signature, names
from opcheck.tools.registry.folder import Registry
from opcheck.tools.registry.layout import SPARSE, STRINGS
from opcheck.tools.registry.versions import Checkpoint


def find_op(registry: Registry, name: str) -> Entry:
    """Finds an op by its current or old name. If several views have it, takes the one that `_C_ops` calls."""
    for candidate in (name, *registry.renamed(name)):
        if found := registry.spellings(candidate):
            entry = found[0]
            break
    else:
        for flaw in registry.flaws:
            if flaw.rule == "yaml":
                raise UsageError(f"{flaw.path}:{flaw.line}: {flaw.message}")
        if registry.definitions(name, (SPARSE, STRINGS)):
            raise UsageError(f"{name} is an op on sparse or string tensors, and a spec describes dense ones")
        if name in registry.compat or registry.renamed(name):
            raise UsageError(f"{registry.folder}: {name} has only a compat entry, and so no signature")
        old_names = [compat.old_name for compat in registry.compat.values() if compat.old_name]
        raise UsageError(f"{registry.folder}: {unknown('op', name, registry.forward_names() + old_names)}")
    if entry.is_backward:
        forward = f"; start from its forward op, {entry.forward.name}" if entry.forward else ""
        raise UsageError(f"{name} is a backward op{forward}")
    return entry


def _scalar(text: str) -> str:
    """Quoted only where YAML needs it."""
    try:
        return text if yaml.load(f"key: {text}", yaml.BaseLoader) == {"key": text} else json.dumps(text)
    except yaml.YAMLError:
        return json.dumps(text)


def _flow(values: Mapping[str, str]) -> str:
    return "{" + ", ".join(f"{name}: {value}" for name, value in values.items()) + "}"


def _is_readable(attr: Argument) -> bool:
    try:
        attr.as_attr()
    except ValueError:
        return False
    return True


def _value_text(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value_text, value))}]"
    return f"{value:.7g}" if isinstance(value, float) else json.dumps(value)


class ImportedSpec:
    """`taken` has the names that an alias must not have."""

    def __init__(self, registry: Registry, entry: Entry, taken: Collection[str]) -> None:
        self.registry, self.entry, self.taken = registry, entry, taken
        self.signature = self._usable_signature()
        self.compat = registry.compat_of(entry.name)
        arguments, outputs = names(self.signature.arguments), names(self.signature.outputs)
        # Arguments and outputs are both parameters of a Python kernel, so their names must be valid and distinct.
        self.arguments = {name: name + "_" * keyword.iskeyword(name) for name in arguments}
        self.outputs = {name: name + "_out" * (name in arguments) for name in outputs}
        self.old_names = self.compat.old_names if self.compat else {}
        known = {*arguments, *(self.old_names.get(name) for name in arguments)}
        extras = [attr for attr, _ in self.compat.extra_attrs.values()] if self.compat else []
        self.extra = [attr for attr in extras if attr.name not in known and attr.default and _is_readable(attr)]

    def _usable_signature(self) -> Signature:
        entry, signature = self.entry, self.entry.signature
        if signature is None:
            own = (flaw for flaw in self.registry.flaws if flaw.op == entry.name and flaw.path == entry.node.path)
            cause = next((flaw.message for flaw in own), "see `opcheck lint`")
            raise entry.node.error(f"the signature of {entry.name} cannot be read: {cause}")
        if not signature.inputs:
            raise entry.node.error(f"{entry.name} takes no tensor, and a spec's cases are drawn from an op's inputs")
        if not signature.outputs:
            raise entry.node.error(f"{entry.name} has no output, so there is nothing to check")
        return signature

    def text(self) -> str:
        lines = [f"# From {self.registry.place(self.entry.node)} of Paddle's op YAML.", *self._other_views()]
        lines += [f"- op: {self.entry.name}", *(f"  {line}" for line in self._keys())]
        return "\n".join([*lines, *self._backward()]) + "\n"

    def _other_views(self) -> Iterator[str]:
        for other in self.registry.definitions(self.entry.name):
            if other.signature and names(other.signature.arguments) != names(self.signature.arguments):
                yield f"# {self.registry.place(other.node)} has other arguments: {other.text('args')}"

    def _keys(self) -> Iterator[str]:
        old_name = self.compat.old_name if self.compat else None
        if old_name and old_name != self.entry.name:
            is_free = old_name not in self.taken and not self.registry.definitions(old_name)
            yield f"aliases: [{old_name}]" if is_free else f"# Its old name, {old_name}, is now another op's."
        yield from self._signature()
        yield from self._shared_memory()
        if backwards := self.entry.words("backward"):
            yield f"backward: {backwards[0]}"
        if legacy_names := self._legacy_names():
            yield f"legacy_names: {_flow(legacy_names)}"
        if self.extra:
            yield f"extra: {_scalar('(' + ', '.join(map(str, self.extra)) + ')')}"
        if history := self.registry.history(self.entry.name):
            yield "versions:"
            for checkpoint in history.checkpoints:
                yield from self._version(checkpoint)
        yield from self._what_to_add()

    def _signature(self) -> Iterator[str]:
        for name, new in (*self.arguments.items(), *self.outputs.items()):
            if name != new:
                yield f"# Paddle's {name} is {new} here, so that a Python function can name it."
        arguments = [one._replace(name=self.arguments[one.name]) for one in self.signature.arguments]
        yield f"args: {_scalar('(' + ', '.join(map(str, arguments)) + ')')}"
        yield "output: " + ", ".join(f"{output.type}({self.outputs[output.name]})" for output in self.signature.outputs)
        inputs, optional = names(self.signature.inputs), self.entry.words("optional")
        if set(inputs) <= set(optional):
            yield f"# {inputs[0]} is optional too in Paddle, but a case needs one tensor."
            optional = [name for name in optional if name != inputs[0]]
        for key, listed, renamed in (
            ("optional", optional, self.outputs | self.arguments),
            ("intermediate", self.entry.words("intermediate"), self.outputs),
        ):
            if valid := [renamed[name] for name in listed if name in renamed]:
                yield f"{key}: {', '.join(valid)}"

    def _shared_memory(self) -> Iterator[str]:
        first = self.signature.outputs[0].name
        inputs, outputs = ({one.name: one.type for one in g} for g in (self.signature.inputs, self.signature.outputs))
        for key in ("inplace", "view"):
            kept: dict[str, str] = {}
            others = []
            for source, target in self.entry.arrows(key):
                fits = inputs.get(source, "") == outputs.get(target) if key == "inplace" else target == first
                if fits and source in inputs and source not in kept and target not in kept.values():
                    kept[source] = target
                else:
                    others.append(f"({source} -> {target})")
            if kept:
                yield f"{key}: " + ", ".join(f"({self.arguments[s]} -> {self.outputs[t]})" for s, t in kept.items())
            if others:
                yield f"# Also `{key}` in Paddle, which a spec cannot say: {', '.join(others)}"

    def _legacy_names(self) -> dict[str, str]:
        legacy: dict[str, str] = {}
        for group, renamed in (
            (self.signature.inputs, self.arguments),
            (self.signature.outputs, self.outputs),
            (self.signature.attrs, self.arguments),
        ):
            olds = {renamed[name]: self.old_names.get(name, name) for name in names(group)}
            unique = [name for name, old in olds.items() if name != old and list(olds.values()).count(old) == 1]
            legacy |= {name: olds[name] for name in unique}
        return legacy

    def _version(self, checkpoint: Checkpoint) -> Iterator[str]:
        attrs = {attr.name: attr for attr in self.extra}
        for attr in self.signature.attrs:
            current = attr._replace(name=self.arguments[attr.name])
            attrs |= {attr.name: current, self.old_names.get(attr.name, attr.name): current}
        added, deleted, others = {}, [], []
        for action in checkpoint.actions:
            changed = attrs.get(action.name)
            if action.kind == "add_attr" and changed and (value := self._default(changed, action.default)):
                added[changed.name] = value
            elif action.kind == "delete_attr" and not changed and action.name.isidentifier():
                deleted.append(action.name)
            elif action.kind != "fix_bug":
                # Of a modified attribute Paddle records the new default, and `modify` needs the old one.
                others.append(f"{action.kind} {action.name}" + f" = {action.default}" * (action.default is not None))
        remark = f" ({'; '.join(others)})" if others else ""
        yield f"  - note: {_scalar(checkpoint.note + remark)}"
        if added:
            yield f"    add: {_flow(added)}"
        if deleted:
            yield f"    delete: [{', '.join(deleted)}]"

    @staticmethod
    def _default(attr: Argument, text: str | None) -> str | None:
        """None where the checkpoint's default is not of the type that the attribute has now."""
        try:
            return None if text is None else _value_text(parse_default(text, attr.type))
        except (KeyError, ValueError):
            return None

    def _what_to_add(self) -> Iterator[str]:
        yield "# For `opcheck shapecheck`, say how the inputs' shapes are tied; without `inputs` they are all equal."
        yield "# inputs:"
        for tensor in self.signature.inputs:
            yield f'#   {self.arguments[tensor.name]}: "[*batch, n]"'
        required = [attr for attr in self.signature.attrs if attr.default is None]
        if undrawn := [attr for attr in required if attr.type != "bool"]:
            yield "# These have no default, so list their values:"
            yield "# draw:"
            for attr in undrawn:
                yield f"#   {self.arguments[attr.name]}: [...]  # {attr.type}"
        yield "# For `opcheck run` and `gradcheck`, also:"
        yield "# dtypes: [float]"
        yield f"# shape: {self.arguments[self.signature.inputs[0].name]}"
        yield f"# reference: {self.entry.name}.{self.entry.name}"

    def _backward(self) -> Iterator[str]:
        for name in self.entry.words("backward")[:1]:
            for backward in self.registry.resolve(name, self.entry)[:1]:
                if backward.signature and backward.forward:
                    yield ""
                    yield f"- backward_op: {name}"
                    for key in ("forward", "args", "output", "optional", "intermediate", "inplace"):
                        if key in backward.keys:
                            yield f"  {key}: {_scalar(self._with_new_names(', '.join(backward.words(key))))}"

    def _with_new_names(self, text: str) -> str:
        return re.sub(r"(?<= )\w+\b", lambda word: self.arguments.get(word[0], word[0]), text)
