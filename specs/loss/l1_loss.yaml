- op: l1_loss
  like: pointwise_loss
  doc: abs(input - label) for each element, or the mean or sum of those.
  # In a sum each difference, and the sum that a mean divides.
  stored: 0 if reduction == "none" else 2 * out
  kinks: input == label
  calls:
    aten: l1_loss.default(input, label, index(reduction, ["none", "mean", "sum"]))
    paddle: nn.functional.l1_loss(input, label, reduction)
