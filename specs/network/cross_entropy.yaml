- op: cross_entropy
  like: tensor_op
  doc: >
    -weight[label] * log_prob[label] for each row of logits [rows, classes], where log_prob is their log_softmax. With
    an axis of 1, further axes may follow the classes. A row whose label is ignore_index gives 0, and the mean divides
    by the sum of the other rows' weights. A share label_smoothing of each row's target is spread over all classes.
    weight needs no gradient.
  args: >
    (Tensor logits, Tensor label, Tensor weight, int ignore_index = -100, str reduction = "mean",
    float label_smoothing = 0, int axis = -1)
  output: Tensor(out), Tensor(log_prob)
  optional: weight
  intermediate: log_prob
  inputs:
    logits: "[rows if classes else 0, classes or 2, *(one_of([], [short(1, 3)], [2, short(1, 2)]) if axis == 1 else [])]"
    label:
      shape: remove(logits, 1)
      dtypes: [int64]
      range: [0, "logits[1] - 1"]
      sentinel: ignore_index
    weight: {shape: "logits[1:2]", range: [0, inf]}
  draw:
    ignore_index: one_of(-100, -1, 0, logits[1] - 1, logits[1] + 250)
    reduction: [none, mean, sum]
    label_smoothing: [0, 0, 0.1, 1]
    axis: [-1, 1]
  requires: ["rank(logits) >= 2", "label == remove(logits, 1)", "weight is none or weight == logits[1:2]"]
  unspecified:
    # Frameworks differ on which axis holds the classes at other ranks, and take a label like the logits as probabilities.
    - axis not in [-1, 1] or rank(logits) == 1 or (rank(logits) > 2 and axis != 1)
    - rank(label) == rank(logits) > 0
    - logits[1] == 0 or not 0 <= label_smoothing <= 1
  shape:
    out: label if reduction == "none" else []
    log_prob: logits
  reference: class_loss.cross_entropy
  accuracy:
    out:
      scale: class_loss.cross_entropy_scale
      length: logits[1] + (0 if reduction == "none" else numel(label))
      intermediates: class_loss.cross_entropy_intermediates
    log_prob:
      scale: 1 + abs(amax(logits, 1)) + abs(log_prob)
      length: logits[1]
  stored:
    out: class_loss.cross_entropy_stored
    log_prob: 2 - amax(log_prob, 1)
  gradient_stored: {logits: class_loss.cross_entropy_grad_stored}
  singular: {weight: true}
  unjudged:
    out: class_loss.cross_entropy_unjudged
    log_prob: isinf(amax(logits, 1))
  calls:
    aten:
      - cross_entropy_loss.default(logits, label, detached(weight), index(reduction, ["none", "mean", "sum"]),
        ignore_index, label_smoothing)
      - cross_entropy_loss.default(logits, label, detached(weight), index(reduction, ["none", "mean", "sum"]),
        ignore_index, label_smoothing) if axis == 1
    aten_backward: [_log_softmax_backward_data.default, nll_loss_backward.default, nll_loss2d_backward.default]
    onnx:
      - SoftmaxCrossEntropyLoss(logits, label, weight, ignore_index=ignore_index, reduction=reduction) -> out, log_prob
        if axis == 1
      - SoftmaxCrossEntropyLoss(logits, label, weight, reduction=reduction) -> out, log_prob if axis == 1
      - SoftmaxCrossEntropyLoss(logits, label, weight, ignore_index=ignore_index, reduction=reduction)
    paddle: nn.functional.cross_entropy(logits, label, detached(weight), ignore_index=ignore_index, reduction=reduction,
      axis=axis)
