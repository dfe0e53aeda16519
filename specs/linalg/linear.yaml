- op: linear
  like: contraction
  doc: >
    A fully connected layer over the last axis of x. The weight is [outputs, inputs] as in torch, or without
    transpose_weight [inputs, outputs] as in Paddle.
  args: (Tensor x, Tensor weight, Tensor bias, bool transpose_weight = true)
  optional: bias
  dtypes: [float, complex]
  on_request: [complex]
  let: {right: "swap(weight, 0, 1) if transpose_weight else weight"}
  inputs:
    x: "[*batch, k]"
    weight: "[n, k] if transpose_weight else [k, n]"
    bias: [n]
  requires: ["rank(x) >= 1 and rank(weight) == 2", "x[-1] == right[0]", "bias is none or bias == right[1:]"]
  # torch takes a vector as a weight, and broadcasts a bias.
  unspecified: ["rank(weight) == 1", "bias is not none and (rank(bias) != 1 or bias[0] == 1 != right[1])"]
  shape: "[*x[:-1], right[1]]"
  reference: products.linear
  accuracy: {length: "x[-1] + 1"}
  # The product, before the bias is added.
  stored: 0 if bias is none else abs(out - bias)
  legacy_names: null
  calls:
    aten: linear.default(x, weight, bias)
    onnx: via linear(x, weight, bias, transpose_weight)
    paddle: nn.functional.linear via linear(x, weight, bias, transpose_weight)
