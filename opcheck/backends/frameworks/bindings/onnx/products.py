"""Products of matrices."""

from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Node, Step


def gemm_without_addend(
    node: Node, addend: Any, x: Any, y: Any, alpha: float, transpose_x: bool, transpose_y: bool
) -> Any:
    return node("Gemm", x, y, alpha=float(alpha), transA=int(transpose_x), transB=int(transpose_y))


def gemm_without_addend_inverse(name: str, seen: Arguments) -> Arguments | None:
    if "C" in seen:
        return None
    flags = {"transpose_x": bool(seen["transA"]), "transpose_y": bool(seen["transB"])}
    unread = {"input": np.zeros((), seen["A"].dtype), "beta": 0}
    return {"x": seen["A"], "y": seen["B"], "alpha": seen["alpha"], **flags, **unread}


def linear(node: Node, x: Any, weight: Any, bias: Any, transpose_weight: bool) -> Any:
    """As exporters write it."""
    if len(x.shape) == 2:
        return node("Gemm", x, weight, *([] if bias is None else [bias]), transB=int(transpose_weight))
    right = Step("Transpose", (weight,)) if transpose_weight else weight
    return node("MatMul", x, right) if bias is None else node("Add", Step("MatMul", (x, right)), bias)
