- op: fused_linear_cross_entropy
  like: tensor_op
  doc: >
    `cross_entropy` of the logits cap(x @ weight.T + bias), for x [rows, width] and weight [classes, width]. cap(s) is
    softcap * tanh(s / softcap) unless softcap is 0. label_smoothing is the share of the target that is spread evenly over
    the classes.
  aliases: [linear_cross_entropy]
  args: >
    (Tensor x, Tensor weight, Tensor label, Tensor bias, int ignore_index = -100, str reduction = "mean",
    double label_smoothing = 0, float softcap = 0)
  optional: bias
  inputs:
    # The work grows with rows times classes, which no tensor's size shows.
    x: "[rows if classes < 300 else min(rows, 16), width]"
    weight: "[classes, x[1]]"
    label: {shape: "x[:1]", dtypes: [int64], range: [0, "weight[0] - 1"], sentinel: ignore_index}
    bias: weight[:1]
  draw:
    ignore_index: one_of(-100, -1, 0, weight[0] - 1)
    reduction: [none, mean, sum]
    label_smoothing: one_of(0, 0, 0.1, 0.5)
    softcap: one_of(0, 0, 2, 30)
  requires:
    - rank(x) == 2 and rank(weight) == 2 and x[1] == weight[1]
    - label == x[:1] and (bias is none or bias == weight[:1])
  # torch gives a meaning of its own to other ranks, and takes a label like the logits as probabilities.
  unspecified:
    - rank(x) == 1 or rank(weight) > 2 or rank(label) == 2
    - weight[0] == 0 or not 0 <= label_smoothing <= 1 or softcap < 0
  shape: label if reduction == "none" else []
  reference: fused_layers.fused_linear_cross_entropy
  accuracy:
    scale: fused_layers.loss_scale
    length: weight[0] + x[1] + (0 if reduction == "none" else x[0])
    intermediates: fused_layers.largest_logit
  stored: fused_layers.loss_stored
  gradient_stored: {x: fused_layers.loss_x_grad, weight: fused_layers.loss_weight_grad, bias: fused_layers.loss_bias_grad}
  cancelling_terms: {x: fused_layers.loss_x_terms, weight: fused_layers.loss_weight_terms, bias: fused_layers.loss_bias_terms}
  singular: fused_layers.has_overflowing_logit
  unjudged: fused_layers.loss_unjudged
  calls:
    aten: via linear_cross_entropy(x, weight, label, bias, ignore_index, reduction, label_smoothing)
    aten_backward: [_log_softmax_backward_data.default, nll_loss_backward.default]
