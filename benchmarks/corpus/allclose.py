"""KernelBench's own check of correctness, on the CPU: five trials of `allclose` on the problem's inputs.

As in its `eval.py`, both modules are built from one seed and stay in training mode, the reference runs first, and
the candidate gets the same tensors. A candidate that raises fails.
"""

from typing import Any

import torch

TRIALS = 5
TOLERANCE = 1e-4  # absolute and relative, for float32
SEED = 42


def passes(reference: dict[str, Any], candidate: type) -> bool:
    def built(model: type) -> torch.nn.Module:
        torch.manual_seed(SEED)
        return model(*reference["get_init_inputs"]())

    theirs, ours = built(reference["Model"]), built(candidate)
    with torch.no_grad():
        for trial in range(TRIALS):
            torch.manual_seed(SEED + 1 + trial)
            inputs = reference["get_inputs"]()
            expected = theirs(*inputs)
            try:
                out = ours(*inputs)
                if out.shape != expected.shape or not torch.allclose(expected, out, TOLERANCE, TOLERANCE):
                    return False
            except Exception:
                return False
    return True
