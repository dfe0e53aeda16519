- op: mse_loss
  like: pointwise_loss
  doc: (input - label) ** 2 for each element, or the mean or sum of those.
  # The difference, which counts twice. In a sum also each square, and the sum that a mean divides.
  stored: (2 if reduction == "none" else 4) * (out + smallest_normal)
  calls:
    aten: mse_loss.default(input, label, index(reduction, ["none", "mean", "sum"]))
    aten_backward: mse_loss_backward.default
    paddle: nn.functional.mse_loss(input, label, reduction)
