- op: binary_cross_entropy_with_logits
  like: pointwise_loss
  doc: >
    weight * (pos_weight * label * softplus(-input) + (1 - label) * softplus(input)): binary_cross_entropy of
    sigmoid(input), with no bound on the logarithms. For each element, or the mean or sum of those. Both weights
    broadcast, and need no gradient.
  args: (Tensor input, Tensor label, Tensor weight, Tensor pos_weight, str reduction = "mean")
  optional: weight, pos_weight
  inputs:
    label: {range: [0, 1]}
    weight: {shape: "one_of(input, input[-1:])", range: [0, inf]}
    pos_weight: {shape: "one_of(input[-1:], input[-1:], input)", range: [0, inf]}
  requires:
    - weight is none or broadcast(input, weight) == input
    - pos_weight is none or broadcast(input, pos_weight) == input
  accuracy:
    scale: loss.logit_terms
    intermediates: [loss.sum_of_a_mean, loss.largest_logit_term]
  stored: loss.logit_stored
  gradient_stored: {input: loss.logit_grad_stored, label: loss.logit_label_grad_stored}
  singular: {weight: true, pos_weight: true}
  unjudged: loss.logit_unjudged
  calls:
    aten: binary_cross_entropy_with_logits.default(input, label, detached(weight), detached(pos_weight),
      index(reduction, ["none", "mean", "sum"]))
    paddle: nn.functional.binary_cross_entropy_with_logits(input, label, detached(weight), reduction,
      detached(pos_weight))
