- op: nll_loss
  like: tensor_op
  doc: >
    -weight[label] * input[label] for each place, where input is [rows, classes, ...] or one row of classes. A place
    whose label is ignore_index gives 0. The mean divides by total_weight, the sum of the other places' weights.
    weight needs no gradient.
  args: (Tensor input, Tensor label, Tensor weight, int64_t ignore_index = -100, str reduction = "mean")
  output: Tensor(out), Tensor(total_weight)
  optional: weight
  intermediate: total_weight
  let:
    class_axis: 1 if rank(input) > 1 else 0
    classes: input[class_axis]
  inputs:
    input: "one_of([rows, width], [rows, width], [rows, width, length()], [rows, width, 2, short(1, 3)], [width])"
    label:
      shape: remove(input, class_axis)
      dtypes: [int64]
      range: [0, classes - 1]
      sentinel: ignore_index
    weight: {shape: [classes], range: [0, inf]}
  draw:
    ignore_index: one_of(-100, -1, 0, classes - 1, classes + 250)
    reduction: [none, mean, sum]
  requires: ["rank(input) >= 1", "label == remove(input, class_axis)", "weight is none or weight == [classes]"]
  # One row may have its label in a vector.
  unspecified: ["classes == 0", "rank(input) == 1 and label == [1]"]
  shape:
    out: label if reduction == "none" else []
    total_weight: "[]"
  reference: class_loss.nll_loss
  accuracy:
    out:
      scale: class_loss.nll_terms
      length: 1 if reduction == "none" else numel(label)
      intermediates: class_loss.nll_sums
    total_weight: {scale: total_weight, length: numel(label)}
  stored:
    out: class_loss.nll_stored
    total_weight: 0
  gradient_stored: {input: 0}
  singular: {weight: true}
  unjudged:
    # The mean of nothing.
    out: reduction == "mean" and total_weight == 0
    # Only a mean needs it, and a sum's backward may.
    total_weight: reduction == "none"
  legacy_names: {input: X, label: Label, weight: Weight, out: Out, total_weight: Total_weight}
  calls:
    aten:
      - nll_loss_forward.default(input, label, detached(weight), index(reduction, ["none", "mean", "sum"]), ignore_index)
        -> out, total_weight if rank(input) <= 2 and reduction != "none"
      - nll_loss_forward.default(input, label, detached(weight), index(reduction, ["none", "mean", "sum"]), ignore_index)
        -> out, _ if rank(input) <= 2
      - nll_loss2d_forward.default(input, label, detached(weight), index(reduction, ["none", "mean", "sum"]),
        ignore_index) -> out, total_weight if rank(input) == 4 and reduction != "none"
      - nll_loss2d_forward.default(input, label, detached(weight), index(reduction, ["none", "mean", "sum"]),
        ignore_index) -> out, _ if rank(input) == 4
      - nll_loss_nd.default(input, label, detached(weight), index(reduction, ["none", "mean", "sum"]), ignore_index)
    aten_backward: [nll_loss_backward.default, nll_loss2d_backward.default]
    onnx:
      - NegativeLogLikelihoodLoss(input, label, weight, ignore_index=ignore_index, reduction=reduction) if rank(input) != 1
      - NegativeLogLikelihoodLoss(input, label, weight, reduction=reduction) if rank(input) != 1
    paddle: nn.functional.nll_loss(input, label, detached(weight), ignore_index, reduction) if rank(input) != 1
