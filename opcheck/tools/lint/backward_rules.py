"""Rules for a backward entry against its forward op."""

import re
from collections.abc import Iterator, Sequence

from opcheck.spec.signature import Argument
from opcheck.tools.lint.entry_rules import not_among
from opcheck.tools.registry.compat import Compat
from opcheck.tools.registry.entries import Entry, Signature, names
from opcheck.tools.registry.flaws import Flaw

_GRAD = "_grad"


def same_type(first: Argument, second: Argument) -> bool:
    """`Scalar(int)` only says how a `Scalar` is stored."""
    return first.type == second.type or {first.type.partition("(")[0], second.type.partition("(")[0]} == {"Scalar"}


def defaults_differ(first: Argument, second: Argument) -> bool:
    if first.default is None or second.default is None or first.default == second.default:
        return False
    try:
        return bool(first.as_attr().default != second._replace(type=first.type).as_attr().default)
    except ValueError:
        return False


def check_against_own_line(backward: Entry, compat: Compat | None = None) -> Iterator[Flaw]:
    """The backward's arguments and outputs against its `forward:` line, whose names they use."""
    if not (backward.signature and backward.forward):
        return
    own, line = backward.signature, backward.forward.signature
    available = {tensor.name: tensor for tensor in (*line.inputs, *line.outputs)}
    available |= {output.name + _GRAD: output for output in line.outputs}
    gradients = {tensor.name + _GRAD: tensor for tensor in line.inputs}
    output_gradients = tuple(output.name + _GRAD for output in line.outputs)
    for key, rule, tensors, valid, what in (
        ("args", "backward-input", own.inputs, available, "an input, output or output gradient of `forward`"),
        ("output", "backward-output", own.outputs, gradients, "the gradient of an input of `forward`"),
    ):
        tensors = [tensor for tensor in tensors if tensor.name not in backward.words("intermediate")]
        # Some backwards return the gradient of a forward output, or use it as work space. That is unusual, but works.
        handed_on = [name for name in names(tensors) if name not in valid and name.startswith(output_gradients)]
        if handed_on:
            yield backward.flaw(key, rule, f"`{key}` has {', '.join(handed_on)}, where each should be {what}", "warn")
        for tensor in tensors:
            if tensor.name in handed_on:
                continue
            if tensor.name not in valid:
                yield backward.flaw(key, rule, f"`{key}` has {not_among(tensor.name, what, list(valid))}")
            elif tensor.type != valid[tensor.name].type:
                message = f"'{tensor.name}' is a {tensor.type}, and `forward` makes it a {valid[tensor.name].type}"
                yield backward.flaw(key, rule, message)
    forward_attrs = {attr.name: attr for attr in line.attrs}
    if compat:
        forward_attrs = {compat.old_names.get(attr.name, attr.name): attr for attr in line.attrs} | forward_attrs
    for attr in own.attrs:
        if source := forward_attrs.get(attr.name):
            if not same_type(attr, source):
                message = f"'{attr.name}' is {attr.type} here, and {source.type} in `forward`"
                yield backward.flaw("args", "backward-attribute", message, "warn")
        elif attr.default is None:
            cause = not_among(attr.name, "an attribute of `forward`", list(forward_attrs))
            yield backward.flaw("args", "backward-attribute", f"nothing gives a value to {cause}")


def check_against_forward(backward: Entry, forward: Entry, place: str) -> Iterator[Flaw]:
    """The `forward:` line against the op itself, which is defined at `place`."""
    if not (backward.forward and forward.signature):
        return
    line, op = backward.forward.signature, forward.signature
    fits = True
    for what, stated, actual in (
        ("input", line.inputs, op.inputs),
        ("attribute", line.attrs, op.attrs),
        ("output", line.outputs, op.outputs),
    ):
        if cause := _prefix_fault(what, stated, actual):
            fits = False
            yield backward.flaw("forward", "forward-mismatch", f"`forward` {cause} ({place})")
    if not fits:
        return
    taken = names(backward.signature.attrs) if backward.signature else []
    # Only attributes: tensors may be renamed, and a double gradient must rename them.
    for stated_attr, attr in zip(line.attrs, op.attrs, strict=False):
        if stated_attr.name != attr.name:
            message = f"`forward` has '{stated_attr.name}' where {forward.name} has '{attr.name}' ({place})"
            # A different name works if the backward's own arguments use it too. Otherwise it is a typo.
            is_slip = attr.name in taken and stated_attr.name not in taken
            yield backward.flaw("forward", "forward-name", message, None if is_slip else "warn")
        elif defaults_differ(attr, stated_attr):
            message = f"`forward` has `{stated_attr}` where {forward.name} has `{attr}` ({place})"
            yield backward.flaw("forward", "forward-default", message)
    if backward.signature and _places_by_axis(forward, op) and "axis" not in taken:
        message = f"it lacks 'axis', by which {forward.name} aligns x and y, so it cannot undo the broadcast"
        yield backward.flaw("args", "backward-lacks-attribute", message)


def _prefix_fault(what: str, stated: Sequence[Argument], actual: Sequence[Argument]) -> str | None:
    for one, other in zip(stated, actual, strict=False):
        if not same_type(one, other):
            return f"has `{one.type} {one.name}` where the op has `{other.type} {other.name}`"
    if len(stated) > len(actual):
        return f"has the {what} '{stated[len(actual)].name}', and the op has only {len(actual)}"
    return None


def _places_by_axis(forward: Entry, op: Signature) -> bool:
    """Whether `axis` is the legacy one, which says where the operand of lower rank starts."""
    if len(op.inputs) != 2 or "axis" not in names(op.attrs):
        return False
    rules = [value for key, value in forward.node.pairs() if key.text() == "shape" and not value.is_mapping]
    if rules and not rules[0].is_sequence:  # a spec
        return re.fullmatch(r"broadcast\(.*,\s*axis\s*\)", rules[0].text()) is not None
    return any(word.startswith("Elementwise") for word in forward.words("infer_meta.func"))
