- op: binary_cross_entropy
  like: pointwise_loss
  doc: >
    -weight * (label * log(input) + (1 - label) * log(1 - input)) for probabilities, with neither logarithm below -100.
    For each element, or the mean or sum of those. weight broadcasts, and needs no gradient.
  args: (Tensor input, Tensor label, Tensor weight, str reduction = "mean")
  optional: weight
  inputs:
    input: {range: [0, 1]}
    label: {range: [0, 1]}
    weight: {shape: "one_of(input, input[-1:])", range: [0, inf]}
  requires: weight is none or broadcast(input, weight) == input
  accuracy: {scale: loss.binary_cross_entropy_scale}
  stored: loss.binary_cross_entropy_stored
  # 1 - input and both quotients, or the difference and the product that divides it.
  gradient_stored: {input: loss.binary_cross_entropy_grad_stored, label: loss.log_odds_stored}
  # A logarithm is cut off at the ends.
  singular: {input: input <= exp(-99) or input == 1, label: input <= exp(-99) or input == 1, weight: true}
  unjudged: loss.infinite_weight
  calls:
    aten: binary_cross_entropy.default(input, label, detached(weight), index(reduction, ["none", "mean", "sum"]))
    aten_backward: binary_cross_entropy_backward.default
    paddle: nn.functional.binary_cross_entropy(input, label, detached(weight), reduction)
