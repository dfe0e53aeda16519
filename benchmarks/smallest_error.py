"""Prints the smallest uniform relative error that fails, for the table in docs/numerics.md."""

import itertools
import tempfile
from contextlib import closing
from pathlib import Path

from opcheck.backends.choice import BackendChoice
from opcheck.core.arrays import float_format
from opcheck.engine.kernel import Kernel
from opcheck.engine.unit import Settings, Unit, run_unit
from opcheck.spec.catalogue import Catalogue

KERNELS = Path(__file__).parent.parent / "tests/kernels_16_bit/fused.py"
OPS = ("matmul", "softmax", "rms_norm", "layer_norm", "attention", "cross_entropy", "gelu")
SETTINGS = Settings(timeout=60, shrink=False, fail_fast=True)


def smallest_errors(check: str, dtype: str, folder: Path) -> dict[str, float]:
    """In steps of half an epsilon, from four down."""
    found: dict[str, float] = {}
    failing: tuple[str, ...] = OPS
    for halves in range(8, 0, -1):
        error, path = halves / 2 * float_format(dtype).eps, folder / f"{check}_{dtype}_{halves}.py"
        path.write_text(f"{KERNELS.read_text()}\nGAIN = {{{'_grad' * (check == 'grad')!r}: {1 + error}}}\n")
        with closing(Kernel(BackendChoice(str(path)), SETTINGS.timeout)) as kernel:
            units = {op: Unit(Catalogue().get(op), check, dtype) for op in failing}
            failing = tuple(op for op, unit in units.items() if run_unit(unit, kernel, SETTINGS).status == "fail")
        if not failing:
            break
        found |= dict.fromkeys(failing, error)
    return found


def main() -> None:
    columns = list(itertools.product(("bfloat16", "float16"), ("forward", "grad")))
    with tempfile.TemporaryDirectory() as folder:
        errors = [smallest_errors(check, dtype, Path(folder)) for dtype, check in columns]
    print("| Op | " + " | ".join(" ".join(column) for column in columns) + " |")
    for op in OPS:
        print(
            f"| `{op}` | " + " | ".join(f"{100 * one[op]:.2g}%" if op in one else "over 4 eps" for one in errors) + " |"
        )


if __name__ == "__main__":
    main()
