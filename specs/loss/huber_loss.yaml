- op: huber_loss
  like: pointwise_loss
  doc: >
    With d = abs(input - label): d * d / 2 where d is under delta, and else delta * (d - delta / 2). For each element,
    or the mean or sum of those.
  args: (Tensor input, Tensor label, str reduction = "mean", float delta = 1)
  draw:
    delta: [1, 0.125, 2.5]
  requires: delta > 0
  accuracy:
    intermediates: [loss.sum_of_a_mean, loss.largest_difference]
  # The difference, which counts twice, and one more step. In a sum also each loss, and the sum that a mean divides.
  stored: (3 if reduction == "none" else 5) * (out + smallest_normal)
  # The second derivative jumps between the two parts.
  singular: order == 2 and abs(abs(input - label) - delta) < 0.01 * max(abs(input), abs(label), 1)
  calls:
    aten: huber_loss.default(input, label, index(reduction, ["none", "mean", "sum"]), delta)
    aten_backward: huber_loss_backward.default
    paddle: nn.functional.smooth_l1_loss(input, label, reduction, delta)
