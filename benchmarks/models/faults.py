"""Plants each fault alone, and reports whom `opcheck model` blames and what comparing the model's outputs notices.

Run it as `python -m benchmarks.models.faults`.
"""

import os
import sys
import tempfile
from pathlib import Path

from opcheck.core.cores import thread_settings

os.environ.update(thread_settings())

import torch

from benchmarks.models.planted import FAULTS, plant
from opcheck.engine.options import jobs_for
from opcheck.tools.model.request import ModelRequest
from opcheck.tools.model.run import check_model
from opcheck.tools.model.torch_process import prepared, step

HERE = Path(__file__).parent
REQUEST = ModelRequest(HERE / "mixed.py", train=True)
TOLERANCES = (1e-2, 1e-3, 1e-4)


def blamed(name: str) -> dict[str, list[int]]:
    """Each call that failed, with the elements of its findings' cases."""
    os.environ["PLANTED"] = name
    with tempfile.TemporaryDirectory() as folder:
        (job,) = jobs_for(None, backend="torch", imports=(str(HERE / "planted.py"),), out_dir=Path(folder))
        report = check_model(REQUEST, job)
    failed = [result for result in report.results if result.status != "pass"]
    return {
        f"{result.call}{'' if result.status == 'fail' else f' ({result.status})'}": [
            sum(torch.Size(one["shape"]).numel() for one in finding.case["inputs"].values())
            for finding in result.findings
        ]
        for result in failed
    }


def outputs_and_gradients() -> list[list[torch.Tensor]]:
    model, args, kwargs = prepared(REQUEST, "cpu", None, 0)
    return [list(step(REQUEST, "cpu", model, args, kwargs).values()), [one.grad for one in model.parameters()]]


def main() -> None:
    names = sys.argv[1:] or list(FAULTS)
    right, alone, noticed = outputs_and_gradients(), 0, {(n, t): 0 for n in (1, 2) for t in TOLERANCES}
    for name in names:
        found = blamed(name)
        alone += list(found) == [f"aten.{name}"]
        print(f"{name}: {found}", flush=True)
        library = plant(name)
        wrong = outputs_and_gradients()
        library._destroy()
        for parts, tolerance in noticed:
            pairs = (pair for part in range(parts) for pair in zip(wrong[part], right[part], strict=True))
            noticed[parts, tolerance] += not all(torch.allclose(*pair, tolerance, tolerance) for pair in pairs)
    print(f"{alone} of {len(names)} faults were failures of the right op and no other")
    for (parts, tolerance), count in noticed.items():
        print(f"allclose at {tolerance:g} on the outputs{' and gradients' * (parts > 1)} noticed {count}")


if __name__ == "__main__":
    main()
