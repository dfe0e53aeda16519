"""Prints docs/ops.md: which backend has a binding for which op."""

from opcheck.backends.choice import BackendChoice
from opcheck.cases.support import Support
from opcheck.runner.kernel import Kernel
from opcheck.spec.catalogue import Catalogue

BACKENDS = ("numpy", "paddle", "torch", "jax", "onnxruntime")
_HEAD = """# The catalogue

{count} ops. F is a forward binding, and B a backward one too; a framework may still lack a kernel for some dtypes.
`opcheck show OP` describes an op. This page is what `python tools/op_table.py` prints.
"""


def page(kernels: dict[str, Kernel]) -> str:
    specs = Catalogue().specs.values()
    lines, family = [_HEAD.format(count=len(specs)).rstrip()], None
    for spec in specs:
        if spec.family != family:
            family = spec.family
            lines += ["", f"## {family}", "", f"| Op | {' | '.join(BACKENDS)} |", "|---" * (1 + len(BACKENDS)) + "|"]
        cells = (_cell(kernels[name].open(spec), bool(spec.backward)) for name in BACKENDS)
        lines.append(f"| `{spec.op}` | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def _cell(support: Support, is_differentiable: bool) -> str:
    return "F" * support.offers("forward") + " B" * (is_differentiable and support.offers("grad"))


if __name__ == "__main__":
    print(page({name: Kernel(BackendChoice(name), timeout=60) for name in BACKENDS}), end="")
