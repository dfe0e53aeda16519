- op: smooth_l1_loss
  like: pointwise_loss
  doc: >
    With d = abs(input - label): d * d / (2 * beta) where d is under beta, and else d - beta / 2. For each element, or
    the mean or sum of those.
  args: (Tensor input, Tensor label, str reduction = "mean", float beta = 1)
  draw:
    beta: [1, 0.125, 2.5, 0]
  requires: beta >= 0
  # The difference, which counts twice, and its square. In a sum also each loss, and the sum that a mean divides.
  stored: (3 if reduction == "none" else 5) * (out + smallest_normal * (1 + (1 / beta if beta else 0)))
  kinks: input == label
  # The second derivative jumps between the two parts.
  singular: order == 2 and abs(abs(input - label) - beta) < 0.01 * max(abs(input), abs(label), 1)
  calls:
    aten: smooth_l1_loss.default(input, label, index(reduction, ["none", "mean", "sum"]), beta)
    aten_backward: smooth_l1_loss_backward.default
    paddle: nn.functional.smooth_l1_loss via smooth_l1_loss(input, label, reduction, beta) if beta != 0
