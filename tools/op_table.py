"""Prints docs/ops.md: how much of each standard the catalogue covers, and which backend has which op."""

import json
import runpy
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from opcheck.backends.choice import BackendChoice
from opcheck.cases.support import Support
from opcheck.engine.kernel import Kernel
from opcheck.spec.calls import call_names
from opcheck.spec.catalogue import Catalogue
from opcheck.spec.model import Spec

HERE = Path(__file__).parent
BACKENDS = ("numpy", "paddle", "torch", "jax", "onnxruntime")
# By dialect, the names that compute no numbers.
WITHOUT_VALUES = {
    "aten": "_local_scalar_dense.* alias.* detach.* *empty* lift_fresh.* promote_types.* resize_.* sym_*",
    "onnx": "Constant If Loop Scan Shape Size *FromSequence *ToSequence Sequence* Optional* "
    "String* RegexFullMatch TfIdfVectorizer ImageDecoder",
    "array_api": "broadcast_shapes can_cast empty empty_like finfo from_dlpack iinfo isdtype result_type",
}
_HEAD = """# The catalogue

{count} ops. `opcheck show OP` describes an op and its [calls](calls.md). `python tools/op_table.py` prints this page.

## Coverage

A name is covered if some op's `calls` has it; the op need not take every argument of that name. Names that compute no
numbers are left out: those for allocation, shapes and dtypes, and ONNX's constants, control flow, sequences, optionals,
strings and image decoding. The [training steps](../tools/training_steps.py) are those of GPT-2, Llama, Mixtral, BERT,
ViT, ResNet and Whisper, with AdamW.

| Calls | Covered | Share | Not covered |
|---|---|---|---|
{shares}

In the tables below F means that the backend has the op, and B its gradient too. It may still lack some dtypes."""


def uncovered(specs: list[Spec]) -> Iterator[tuple[str, int, list[str]]]:
    """For each list of calls: its title, how many of its names have values, and those of them that no op has."""
    standards = json.loads((HERE.parent / "opcheck/report/standards.json").read_text())
    training = runpy.run_path(str(HERE / "training_steps.py"))["overloads"]()
    for dialect, standard in [("aten", {"title": "Training steps", "names": training}), *standards.items()]:
        left_out = WITHOUT_VALUES[dialect].split()
        names = {name for name in standard["names"] if not any(fnmatchcase(name, glob) for glob in left_out)}
        covered = {name for spec in specs for name in call_names(spec.calls)[dialect]}
        yield standard["title"], len(names), sorted(names - covered)


def page(kernels: dict[str, Kernel]) -> str:
    specs = list(Catalogue().specs.values())
    shares = "\n".join(
        f"| {title} | {total - len(rest)} of {total} | {100 * (total - len(rest)) // total}% | {', '.join(rest)} |"
        for title, total, rest in uncovered(specs)
    )
    lines, family = [_HEAD.format(count=len(specs), shares=shares)], None
    for spec in specs:
        if spec.family != family:
            family = spec.family
            lines += ["", f"## {family}", "", f"| Op | {' | '.join(BACKENDS)} |", "|---" * (1 + len(BACKENDS)) + "|"]
        cells = (_cell(kernels[name].open(spec), bool(spec.gradient.backward)) for name in BACKENDS)
        lines.append(f"| `{spec.op}` | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def _cell(support: Support, is_differentiable: bool) -> str:
    return "F" * support.offers("forward") + " B" * (is_differentiable and support.offers("grad"))


if __name__ == "__main__":
    print(page({name: Kernel(BackendChoice(name), timeout=60) for name in BACKENDS}), end="")
