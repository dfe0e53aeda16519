- op: moe_combine
  like: tensor_op
  doc: >
    Brings the experts' results x [rows, width] back to the tokens: out[i] is the sum over j of weights[i, j] times the row
    that indices[i, j] names. An index of -1 is a choice that was dropped, and adds nothing.
  args: (Tensor x, Tensor weights, Tensor indices)
  dtypes: [float16, bfloat16, float32]
  inputs:
    x: "[max(numel(weights), 1) + between(0, 2), width]"
    weights: {shape: "[tokens, short(1, 8)]", dtypes: [float32], range: [0, 1]}
    indices: {shape: weights, dtypes: [int32], range: [0, "x[0] - 1"], sentinel: -1, distinct: true}
  requires: ["rank(x) == 2 and rank(weights) == 2", "indices == weights"]
  shape: "[weights[0], x[1]]"
  reference: experts.moe_combine
  accuracy: {model: sum, length: "weights[1]"}
  stored: experts.combine_stored
  gradient_stored: 0
