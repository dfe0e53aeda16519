"""`opcheck list` and `opcheck show`."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from opcheck import dtypes
from opcheck.report.text import Screen, counted
from opcheck.spec.model import Checkpoint, Output, Spec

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
                "aliases": list(spec.aliases),
                "signature": spec.signature,
                "dtypes": list(spec.dtypes),
                "gradient": spec.backward is not None,
                "inplace": spec.inplace is not None,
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
        screen.wrapped(spec.op + spec.signature, style="bold", rest="    ")
        screen.wrapped(spec.doc, "  ", rest="  ")
        screen.line()
        for label, value in _facts(spec):
            if value:
                screen.wrapped(str(value), f"  {label:<15}")


def _facts(spec: Spec) -> Iterator[tuple[str, object]]:
    yield "family", spec.family
    yield "aliases", ", ".join(spec.aliases)
    yield "in Paddle", spec.registry_name
    yield "legacy names", ", ".join(f"{old} for {name}" for name, old in spec.legacy_names.items())
    yield "dtypes", ", ".join(spec.dtypes)
    yield "on request", ", ".join(spec.on_request)
    yield "in frameworks", ", ".join(spec.framework_dtypes)
    yield from (("convention", f"{name}: {function.label}") for name, function in spec.conventions.items())
    for tensor in spec.inputs:
        details = ["optional"] * tensor.optional + [" or ".join(tensor.dtypes)] * bool(tensor.dtypes)
        details += [f"from {tensor.range[0]} to {tensor.range[1]}"] if tensor.range else []
        details += [f"or {tensor.sentinel}"] * bool(tensor.sentinel)
        details += ["ascending"] * tensor.sorted + [f"distinct if {tensor.distinct}"] * bool(tensor.distinct)
        yield tensor.name, ", ".join(details)
    for attr in spec.attrs:
        yield attr.name, " or ".join(attr.choices) if attr.kind == "str" else None
        yield attr.name, attr.default_means and f"{attr.default} means {attr.default_means}"
    yield from (("where", f"{name} = {rule}") for name, rule in spec.let.items())
    yield from (("requires", rule) for rule in spec.requires)
    yield from (("unspecified", rule) for rule in spec.unspecified)
    yield "may refuse", spec.may_refuse
    for output in spec.outputs:
        yield from _output_facts(spec, output)
    yield "verified by", spec.verify and spec.verify.label
    yield "in mpmath", spec.precise and spec.precise.label
    yield "in place", spec.inplace and f"{spec.op}_ overwrites {spec.inplace}"
    yield "view of", spec.view
    yield "LoD", spec.lod and f"the output shares the sequence offsets of {spec.lod}"
    yield "kernels", _kernels(spec)
    yield "extra", ", ".join(f"{attr.name} = {_value(attr.default)}" for attr in spec.extra)
    yield from ((f"version {number}", _change(one)) for number, one in enumerate(spec.versions, 1))
    yield "gradient", f"{spec.op}_grad" if spec.backward else "none: forward only"
    yield from (("kink", rule) for rule in spec.kinks)
    yield from (("singular", f"for {name}: {rule}") for name, rule in spec.singular.items())
    yield "reference", spec.reference.label if spec.reference else "none: only `shapecheck` can use this spec"
    yield "spec", spec.origin


def _output_facts(spec: Spec, output: Output) -> Iterator[tuple[str, object]]:
    accuracy = output.accuracy
    yield output.name, f"shape {output.shape or 'not stated'}; dtype {output.dtype or f'of {spec.data_inputs[0]}'}"
    if not spec.reference:
        return
    budget = f"ulps: {accuracy.ulps}" if accuracy.ulps else _MODELS[accuracy.model]
    budget += "".join(
        f"; {name}: {rule}" for name, rule in (("scale", accuracy.scale), ("length", accuracy.length)) if rule
    )
    has_integers = not accuracy.is_exact and not set(spec.dtypes) <= set(dtypes.INEXACT)
    yield "  accuracy", budget + "; integers are exact" * has_integers
    yield "  may overflow", "; ".join(map(str, accuracy.intermediates))
    yield "  not judged", output.unjudged


def _value(value: Any) -> str:
    return json.dumps(float(f"{value:.7g}") if isinstance(value, float) else value)


def _kernels(spec: Spec) -> str:
    chosen = [f"{name} where {rule}" for name, rule in spec.kernels.items()]
    return ", ".join([*chosen, f"else {spec.op}"]) if chosen else ""


def _change(checkpoint: Checkpoint) -> str:
    changes = [f"{name} added, default {_value(value)}" for name, value in checkpoint.added.items()]
    changes += [f"the default of {name} was {_value(value)} before" for name, value in checkpoint.modified.items()]
    changes += [f"{name} deleted" for name in checkpoint.deleted]
    return "; ".join(filter(None, [*changes, checkpoint.note]))
