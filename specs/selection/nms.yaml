- op: nms
  like: tensor_op
  doc: >
    Non-maximum suppression. From the highest score down, a box is kept unless its intersection over union with a kept one
    exceeds iou_threshold. The result has the kept boxes' indices in that order, and those of equal scores in any. A box is
    x1, y1, x2, y2.
  args: (Tensor boxes, Tensor scores, float iou_threshold = 0.5)
  inputs:
    # The work grows with the square of the number of boxes.
    boxes: {shape: "[min(count, 1100), 4]", drawn_by: detection.crowded_boxes}
    scores: {shape: "boxes[:1]", drawn_by: detection.distinct_scores}
  draw: {iou_threshold: [0.5, 0.25, 0.375, 0.75, 0, 1]}
  requires: ["rank(boxes) == 2 and boxes[1] == 4", "scores == boxes[:1]"]
  assumes:
    - x1 <= x2 and y1 <= y2: detection.has_ordered_corners
    - no kept box suppresses one of the same score: detection.has_one_selection
  unspecified: not 0 <= iou_threshold <= 1
  shape: "[unknown(boxes[0])]"
  out_dtype: int64
  reference: detection.nms
  # Ties have several right orders, so `verify` judges it.
  unjudged: true
  verify: detection.verify_nms
  accuracy: exact
  backward: null
  calls:
    onnx: via nms(boxes, scores, iou_threshold)
    paddle: vision.ops.nms(boxes, iou_threshold, scores)
