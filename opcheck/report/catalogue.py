"""`opcheck list` and `opcheck show`."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from opcheck.core import dtypes
from opcheck.report.text import Screen, counted
from opcheck.spec.calls import call_names
from opcheck.spec.model import Spec
from opcheck.spec.records import Checkpoint, Output

_MODELS = {
    "copy": "exact, the sign of zero included",
    "exact": "exact",
    "arithmetic": "2 ulp",
    "function": "16 ulp, 4 for 16-bit floats",
    "formula": "a formula's budget",
    "sum": "a sum's budget",
    "fft": "a Fourier transform's budget",
}


def catalogue_json(specs: Iterable[Spec]) -> dict[str, Any]:
    return {
        "format": 1,
        "ops": [
            {
                "op": spec.op,
                "family": spec.family,
                "aliases": list(spec.compatibility.aliases),
                "signature": spec.prototype.text,
                "dtypes": list(spec.dtypes),
                "gradient": spec.gradient.backward is not None,
                "inplace": spec.prototype.inplace is not None,
                "calls": call_names(spec.calls),
            }
            for spec in specs
        ],
    }


def print_list(screen: Screen, specs: list[Spec]) -> None:
    width = max(len(spec.op) for spec in specs) + 2
    with screen.console:
        for family in dict.fromkeys(spec.family for spec in specs):
            screen.line((family, "bold"))
            for spec in specs:
                if spec.family == family:
                    doc = textwrap.shorten(spec.doc, max(screen.width - width - 2, 20), placeholder=" ...")
                    screen.line((f"  {spec.op:{width}}", "cyan"), doc)
        screen.line()
        screen.line(f"{counted(len(specs), 'op')}. `opcheck show OP` describes one.")


def print_spec(screen: Screen, spec: Spec) -> None:
    with screen.console:
        screen.wrapped(spec.op + spec.prototype.text, style="bold", rest="    ")
        screen.wrapped(spec.doc, "  ", rest="  ")
        screen.line()
        for label, value in _facts(spec):
            if value:
                screen.wrapped(str(value), f"  {label:<14} ")


def _facts(spec: Spec) -> Iterator[tuple[str, object]]:
    yield "family", spec.family
    yield "aliases", ", ".join(spec.compatibility.aliases)
    yield "Paddle's op", spec.compatibility.registry_name
    yield "legacy names", ", ".join(f"{old} for {name}" for name, old in spec.compatibility.legacy_names.items())
    yield "dtypes", ", ".join(spec.dtypes)
    yield "on request", ", ".join(spec.dtype_rules.on_request)
    yield "in frameworks", ", ".join(spec.dtype_rules.framework_only)
    yield from (("convention", f"{name}: {function.label}") for name, function in spec.definition.conventions.items())
    for tensor in spec.inputs:
        own = f"with the dtype of `{tensor.dtype_of}`" if tensor.dtype_of else " or ".join(tensor.dtypes)
        details = ["optional"] * tensor.optional + [own] * bool(own)
        details += [f"from {tensor.range[0]} to {tensor.range[1]}"] if tensor.range else []
        details += [f"or {tensor.sentinel}"] * bool(tensor.sentinel)
        details += ["ascending"] * tensor.sorted + [f"distinct if {tensor.distinct}"] * bool(tensor.distinct)
        details += ["with both ends"] * tensor.offsets + [f"drawn by {tensor.drawn_by}"] * bool(tensor.drawn_by)
        details += ["differentiated as a Hermitian matrix"] * tensor.hermitian
        yield tensor.name, ", ".join(details)
    for attr in spec.attrs:
        yield attr.name, " or ".join(dict.fromkeys(attr.choices)) if attr.kind == "str" else None
        yield attr.name, attr.default_means and f"{attr.default} means {attr.default_means}"
    yield from (("where", f"{name} = {rule}") for name, rule in spec.shape_rules.let.items())
    yield from (("requires", rule) for rule in spec.shape_rules.requires)
    yield from (("assumes", rule) for rule in spec.shape_rules.assumes)
    yield from (("unspecified", rule) for rule in spec.shape_rules.unspecified)
    yield "may refuse", spec.shape_rules.may_refuse
    for output in spec.outputs:
        yield from _output_facts(spec, output)
    if drawn := spec.definition.distribution:
        yield "drawn from", f"the distribution of {' and '.join(map(str, drawn.cdfs))}"
        yield "  must be", drawn.support
    yield "verified by", spec.definition.verify and spec.definition.verify.label
    yield "residuals", spec.definition.residuals
    yield "in mpmath", spec.definition.precise and spec.definition.precise.label
    yield "in place", spec.prototype.inplace and f"{spec.op}_ overwrites {', '.join(spec.prototype.overwritten)}"
    yield "view of", spec.prototype.view
    yield "LoD", spec.shape_rules.lod and f"the output shares the sequence offsets of {spec.shape_rules.lod}"
    yield "kernels", _kernels(spec)
    yield "extra", ", ".join(f"{attr.name} = {_value(attr.default)}" for attr in spec.compatibility.extra)
    yield from ((f"version {number}", _change(one)) for number, one in enumerate(spec.compatibility.versions, 1))
    yield "gradient", f"{spec.op}_grad" if spec.gradient.backward else "none: forward only"
    yield "  that of", spec.definition.surrogate and spec.definition.surrogate.label
    yield from (("kink", rule) for rule in spec.gradient.kinks)
    yield from (("singular", f"for {name}: {rule}") for name, rule in spec.gradient.singular.items())
    yield from ((f"in {dialect}", text) for dialect, lines in spec.calls.texts.items() for text, _ in lines)
    yield "aten backward", ", ".join(spec.calls.aten_backward)
    reference = spec.definition.reference
    yield "reference", reference.label if reference else "none: only `shapecheck` can use this spec"
    yield "spec", spec.origin
    yield from (("like", f"{name}, at {origin}") for name, origin in spec.templates.items())


def _output_facts(spec: Spec, output: Output) -> Iterator[tuple[str, object]]:
    accuracy = output.accuracy
    dtype = output.dtype or spec.dtype_attr or f"of {spec.data_inputs[0]}"
    yield output.name, f"shape {output.shape or 'not stated'}; dtype {dtype}"
    if not spec.definition.reference or (spec.is_random and not spec.judges_drawn_values):
        return
    budget = f"ulps: {accuracy.ulps}" if accuracy.ulps else _MODELS[accuracy.model]
    budget += "".join(
        f"; {name}: {rule}" for name, rule in (("scale", accuracy.scale), ("length", accuracy.length)) if rule
    )
    chooser = spec.attrs_by_name.get(str(output.dtype))
    kinds = chooser.choices if chooser and chooser.default in dtypes.KNOWN else spec.dtypes
    has_integers = not accuracy.is_exact and not set(kinds) <= set(dtypes.INEXACT)
    yield "  accuracy", budget + "; integers are exact" * has_integers
    yield "  also right", accuracy.alternatives
    yield "  in 16 bits", accuracy.stored and f"computed in float32; stored on the way: {accuracy.stored}"
    yield "  may overflow", "; ".join(map(str, accuracy.intermediates))
    yield (
        "  unique up to",
        output.up_to and f"the {output.up_to} of each {'row' if output.vector_axis == -1 else 'column'}",
    )
    yield "  not judged", output.unjudged


def _value(value: Any) -> str:
    return json.dumps(float(f"{value:.7g}") if isinstance(value, float) else value)


def _kernels(spec: Spec) -> str:
    chosen = [f"{name} where {rule}" for name, rule in spec.compatibility.kernels.items()]
    return ", ".join([*chosen, f"else {spec.op}"]) if chosen else ""


def _change(checkpoint: Checkpoint) -> str:
    changes = [f"{name} added, default {_value(value)}" for name, value in checkpoint.added.items()]
    changes += [f"the default of {name} was {_value(value)} before" for name, value in checkpoint.modified.items()]
    changes += [f"{name} deleted" for name in checkpoint.deleted]
    return "; ".join(filter(None, [*changes, checkpoint.note]))
