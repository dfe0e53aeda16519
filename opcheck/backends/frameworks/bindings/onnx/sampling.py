"""Random ops. No node is given a `seed`, with which a runtime may draw the same values in every run."""

from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Node

_INT64 = 7  # in TensorProto


def _dropped(node: Node, x: Any, p: float, training: bool, outputs: int) -> Any:
    if p == 1:
        raise NotImplementedError("the ratio of Dropout is under 1")
    return node("Dropout", x, np.array(p, np.float32), np.array(training), outputs=outputs)


def dropout(node: Node, x: Any, p: float, training: bool) -> Any:
    return _dropped(node, x, p, training, 1)


def dropout_with_mask(node: Node, x: Any, p: float) -> Any:
    return _dropped(node, x, p, True, 2)


def dropout_inverse(name: str, seen: Arguments) -> Arguments | None:
    """Before opset 12 the ratio is an attribute, and there is no training."""
    given = {"x": seen["data"], "p": seen.get("ratio"), "training": bool(seen.get("training_mode"))}
    return given if seen["outputs"] == 1 else None


def dropout_with_mask_inverse(name: str, seen: Arguments) -> Arguments | None:
    """Outside training nothing is dropped, and the mask is all true."""
    return {"x": seen["data"], "p": seen.get("ratio") if seen.get("training_mode") else 0.0}


def categorical(node: Node, logits: Any, num_samples: int) -> Any:
    return node("Multinomial", logits, sample_size=num_samples, dtype=_INT64)


def categorical_inverse(name: str, seen: Arguments) -> Arguments | None:
    return {"logits": seen["input"], "num_samples": seen["sample_size"]} if seen["dtype"] == "int64" else None
