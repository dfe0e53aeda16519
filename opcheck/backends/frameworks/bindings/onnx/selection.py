"""Ops that select or count elements."""

from typing import Any

import numpy as np

from opcheck.backends.frameworks.bindings.onnx import Arguments, Node, Step, ints


def nonzero(node: Node, condition: Any) -> Any:
    return node("Transpose", Step("NonZero", (condition,)), perm=[1, 0])


def _suppression(boxes: Any, scores: Any, most: int, *thresholds: float) -> tuple[Any, ...]:
    return boxes, scores, ints([most]), *(np.array([one], np.float32) for one in thresholds if one > -np.inf)


def nms(node: Node, boxes: Any, scores: Any, iou_threshold: float) -> Any:
    """As torchvision's is exported: one image and one class."""
    batched = Step("Unsqueeze", (boxes, ints([0]))), Step("Unsqueeze", (scores, ints([0, 1])))
    rows = Step("NonMaxSuppression", _suppression(*batched, 2**31 - 1, iou_threshold))
    return node("Gather", rows, ints(2), axis=1)


def non_max_suppression(node: Node, boxes: Any, scores: Any, most: int, iou: float, score: float, centred: bool) -> Any:
    return node("NonMaxSuppression", *_suppression(boxes, scores, most, iou, score), center_point_box=int(centred))


def non_max_suppression_inverse(name: str, seen: Arguments) -> Arguments:
    settings = {"max_output_boxes_per_class", "iou_threshold", "score_threshold"}
    given = {key: value.item() if key in settings else value for key, value in seen.items()}
    return {"max_output_boxes_per_class": 0} | given
