- op: non_max_suppression
  like: tensor_op
  doc: >
    `nms` for each image and class, of the boxes whose score exceeds score_threshold, up to max_output_boxes_per_class
    of them. Each row of the result is an image, a class and a box. A box is two opposite corners, or with
    `center_point_box` its centre and its size.
  args: >
    (Tensor boxes, Tensor scores, int64_t max_output_boxes_per_class, float iou_threshold = 0,
    float score_threshold = -INFINITY, bool center_point_box = false)
  inputs:
    boxes: {shape: "[between(1, 2), count, 4]", drawn_by: detection.boxes_in_any_form}
    scores: {shape: "[boxes[0], one_of(1, 2, 3, 5) if count > 1 else 8, count]", drawn_by: detection.distinct_scores}
  draw:
    # Each box that is kept is held against all the others.
    max_output_boxes_per_class: one_of(1, 2, 3, 100, 100, 100) if boxes[1] < 2000 else 5
    iou_threshold: [0.5, 0.5, 0.25, 0.375, 0.75, 1]
    score_threshold: [0.25, 0.5, 0.5, 0]
  requires:
    - rank(boxes) == 3 and boxes[2] == 4
    - rank(scores) == 3 and scores[0] == boxes[0] and scores[2] == boxes[1]
  unspecified: not 0 <= iou_threshold <= 1 or max_output_boxes_per_class < 0
  shape: "[unknown(numel(scores[:2]) * min(scores[2], max_output_boxes_per_class)), 3]"
  out_dtype: int64
  reference: detection.non_max_suppression
  accuracy: exact
  backward: null
  calls:
    onnx: >
      NonMaxSuppression via
      non_max_suppression(boxes, scores, max_output_boxes_per_class, iou_threshold, score_threshold, center_point_box)
