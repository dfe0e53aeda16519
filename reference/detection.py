"""Non-maximum suppression, and boxes that are worth suppressing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from opcheck.reference.order import Violations, repeated_indices

Array = NDArray[Any]


def _overlaps(low: Array, high: Array, box: int, others: Array, iou_threshold: float) -> Any:
    sides = np.minimum(high[box], high[others]) - np.maximum(low[box], low[others])
    common = np.maximum(sides, 0).prod(axis=1)
    both = (high[box] - low[box]).prod() + (high[others] - low[others]).prod(axis=1)
    return common > iou_threshold * (both - common)


def _kept(low: Array, high: Array, order: Array, iou_threshold: float, most: int) -> list[int]:
    """`low` and `high` are the boxes' corners, and `order` the candidates from the best down."""
    kept = list[int]()
    while order.size and len(kept) < most:
        best, order = order[0], order[1:]
        kept.append(best)
        order = order[~_overlaps(low, high, best, order, iou_threshold)]
    return kept


def nms(boxes: Array, scores: Array, iou_threshold: float) -> Array:
    boxes, order = boxes.astype(np.float64), np.argsort(-scores, kind="stable")
    return np.array(_kept(boxes[:, :2], boxes[:, 2:], order, iou_threshold, len(boxes)), np.int64)


def verify_nms(boxes: Array, scores: Array, iou_threshold: float, out: Array) -> Violations:
    right = nms(boxes, scores, iou_threshold)
    is_kept = np.isin(out, right)
    yield "out", ~is_kept, "names no box that is kept"
    yield "out", repeated_indices(out, 0), "stands twice"
    named = scores[np.where(is_kept, out, right)]
    yield "out", (named != scores[right]) & (out != right), "names a box that is out of order"


def has_one_selection(boxes: Array, scores: Array, iou_threshold: float) -> bool:
    """Whether the order of equal scores leaves the kept boxes the same: no kept box suppresses one of its own score."""
    corners, kept = boxes.astype(np.float64), nms(boxes, scores, iou_threshold)
    for box in kept[np.isin(scores[kept], np.delete(scores, kept))]:
        equals = np.flatnonzero(scores == scores[box])
        if _overlaps(corners[:, :2], corners[:, 2:], box, equals[equals != box], iou_threshold).any():
            return False
    return True


def non_max_suppression(
    boxes: Array,
    scores: Array,
    max_output_boxes_per_class: int,
    iou_threshold: float,
    score_threshold: float,
    center_point_box: bool,
) -> Array:
    one, other = boxes[..., :2].astype(np.float64), boxes[..., 2:].astype(np.float64)
    if center_point_box:
        one, other = one - other / 2, one + other / 2
    low, high, rows = np.minimum(one, other), np.maximum(one, other), []
    for image, label in np.ndindex(scores.shape[:2]):
        order = np.argsort(-scores[image, label], kind="stable")
        order = order[scores[image, label, order] > score_threshold]
        kept = _kept(low[image], high[image], order, iou_threshold, max_output_boxes_per_class)
        rows += [(image, label, box) for box in kept]
    return np.array(rows, np.int64).reshape(-1, 3)


def has_ordered_corners(boxes: Array) -> bool:
    return bool((boxes[:, :2] <= boxes[:, 2:]).all())


def crowded_boxes(rng: np.random.Generator, boxes: Array) -> Array:
    """On a small grid, where every area is exact and an overlap often equals the threshold."""
    shape = (*boxes.shape[:-1], 2)
    low = rng.integers(0, rng.choice([2, 4, 12]), shape) / 2 + rng.choice([0, -3, 40])
    return np.concatenate([low, low + rng.integers(2, 9, shape) / 2], axis=-1)


def boxes_in_any_form(rng: np.random.Generator, boxes: Array, center_point_box: bool) -> Array:
    corners = crowded_boxes(rng, boxes)
    low, high = corners[..., :2], corners[..., 2:]
    if center_point_box:
        return np.concatenate([low, high - low], axis=-1)
    is_flipped = rng.random(low.shape) < rng.choice([0, 0.3])
    return np.concatenate([np.where(is_flipped, high, low), np.where(is_flipped, low, high)], axis=-1)


def distinct_scores(rng: np.random.Generator, scores: Array) -> Array:
    """From 0 to 1, with the usual thresholds among them."""
    steps = 2 ** max(scores.shape[-1].bit_length(), 3)
    places = np.argsort(rng.random((*scores.shape[:-1], steps)), axis=-1)
    return places[..., : scores.shape[-1]] / steps
