- op: kl_div
  like: pointwise_loss
  doc: >
    p * (log(p) - input), where input holds logarithms, and p is label or with log_target exp(label). It is 0 where p
    is. For each element, or the mean or sum of those; batchmean is the sum over the length of the first axis.
  args: (Tensor input, Tensor label, str reduction = "mean", bool log_target = false)
  inputs:
    label: {range: ["-inf if log_target else 0", inf]}
  draw:
    reduction: [none, none, mean, sum, batchmean]
  unspecified:
    # Python APIs broadcast other shapes. The mean of no elements has no value.
    - input != label
    - reduction == "mean" and count == 0
    - reduction == "batchmean" and (rank(input) == 0 or input[0] == 0)
  accuracy:
    scale: loss.divergence_terms
    intermediates: loss.divergence_intermediates
  stored: loss.divergence_stored
  gradient_stored: {input: 0, label: loss.divergence_label_grad_stored}
  # The slope of p * log(p) is infinite at 0.
  singular: {label: not log_target and label == 0}
  unjudged: loss.divergence_unjudged
  calls:
    aten:
      - kl_div.default(input, label, index(reduction, ["none", "mean", "sum"]), log_target=log_target) if reduction !=
        "batchmean"
      - via kl_div(input, label, reduction, log_target)
    paddle: nn.functional.kl_div(input, label, reduction, log_target=log_target)
