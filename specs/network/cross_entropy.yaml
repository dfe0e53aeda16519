- op: cross_entropy
  doc: >
    -log(softmax(logits)) at each row's label, for logits [rows, classes]. A row whose label is ignore_index gives 0,
    and does not count towards the mean.
  args: (Tensor logits, Tensor label, int ignore_index = -100, str reduction = "mean")
  output: Tensor(out)
  dtypes: [float]
  let:
    # The axes of the logits that one element of out depends on.
    behind: -1 if reduction == "none" else []
  inputs:
    logits: "[rows if classes else 0, classes or 2]"
    label:
      shape: logits[:1]
      dtypes: [int64]
      range: [0, "logits[1] - 1"]
      sentinel: ignore_index
  draw:
    ignore_index: one_of(-100, -1, 0, logits[1] - 1, logits[1] + 250)
    reduction: [none, mean, sum]
  requires: ["rank(logits) == 2", "label == logits[:1]"]
  # Frameworks differ on which axis holds the classes at other ranks, and take a label like the logits as probabilities.
  unspecified: ["rank(logits) not in [0, 2] or rank(label) == 2", "logits[1] == 0"]
  shape: label if reduction == "none" else []
  reference: network.cross_entropy
  accuracy:
    # logsumexp(logits) - logits[label] has the rounding of the largest logit.
    scale: >
      sum(1 + abs(amax(logits, -1)) if label[:, none] != ignore_index else 0, behind)
      / (sum(label != ignore_index) if reduction == "mean" else 1) + (out[:, none] if reduction == "none" else out)
    length: logits[1] + (0 if reduction == "none" else logits[0])
    # A mean's sum may overflow before it is divided, and so may one row's loss.
    intermediates:
      - out * sum(label != ignore_index) * narrowing if reduction == "mean" else 0
      - amax(amax(logits, -1) - amin(logits if isfinite(logits) else inf, -1)) if reduction == "mean" else 0
  # Infinity less infinity; an ignored row that is not finite, which may be multiplied by 0; the mean of no rows.
  unjudged: >
    any(isinf(amax(logits, -1))
    or label[:, none] == ignore_index and not amax(logits, -1) - amin(logits, -1) <= largest, behind)
    or reduction == "mean" and all(label == ignore_index)
  backward: cross_entropy_grad
