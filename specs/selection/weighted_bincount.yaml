- op: weighted_bincount
  like: tensor_op
  doc: >
    For each number from 0 to the largest in x, the sum of the weights at its places. The result has at least minlength
    entries.
  args: (Tensor x, Tensor weights, int minlength = 0)
  inputs:
    x: {shape: "[count]", dtypes: [int64, int32], range: [0, inf], drawn_by: selection.bin_numbers}
    weights: "[count]"
  draw: {minlength: [0, 1, 8, 64, 300]}
  requires: ["rank(x) == 1", "weights == x", "minlength >= 0"]
  shape: "[unknown()]"
  accuracy: {model: sum, length: "x[0]"}
  stored: 0
  gradient_stored: 0
  calls:
    aten: bincount.default(x, weights, minlength)
    paddle: bincount(x, weights, minlength)
    jax: numpy.bincount(x, weights, minlength)
