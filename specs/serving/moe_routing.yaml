- op: moe_routing
  like: tensor_op
  doc: >
    For each row of logits [tokens, experts], the k experts with the highest scores and those scores as weights. scoring is
    "softmax" or "sigmoid". An optional bias [experts] is added to the scores for the choice, but not for the weights.
    renormalize divides the weights by their sum. Of experts that tie within rounding, any may be chosen; unless sorted,
    in any order.
  args: (Tensor logits, Tensor bias, int k = 1, str scoring = "softmax", bool renormalize = false, bool sorted = true)
  output: Tensor(weights), Tensor(indices)
  optional: bias
  inputs:
    logits: [tokens, experts]
    bias: {shape: "logits[1:]", dtypes: [float32], drawn_by: experts.drawn_bias}
  draw:
    k: min(one_of(1, 2, 2, 4, 8, between(1, 8)), logits[1])
    scoring: [softmax, sigmoid]
    sorted: one_of(true, true, false)
  requires: ["rank(logits) == 2", "1 <= k <= logits[1]", "bias is none or bias == logits[1:]"]
  shape: "[logits[0], k]"
  out_dtype: {weights: float64 if logits == float64 else float32, indices: int32}
  reference: experts.moe_routing
  accuracy:
    weights: {scale: experts.weights_scale, length: "logits[1]", underflows: true}
    indices: exact
  # What has several right answers is judged by `verify` instead.
  unjudged: {weights: experts.weights_unjudged, indices: true}
  verify: experts.verify_routing
  singular: {logits: experts.is_near_a_tie, bias: true}
  gradient_stored: {logits: 0}
