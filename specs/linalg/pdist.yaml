- op: pdist
  like: tensor_op
  doc: The p-norm of the difference between each row of a matrix and each later row, in row-major order.
  args: (Tensor x, float p = 2)
  inputs: {x: [m, k]}
  draw: {p: [2, 2, 1, 3, 1.5, 0.5, 0, inf]}
  requires: ["rank(x) == 2", "p >= 0"]
  shape: "[x[0] * (x[0] - 1) // 2]"
  reference: distances.pdist
  accuracy: {scale: distances.scale, length: "x[1]"}
  stored: (1 + 2 / min(p or 1, 1)) * out
  gradient_stored: distances.pdist_stored
  unjudged: distances.pdist_unjudged
  singular: distances.pdist_singular
  calls:
    aten: ["pdist.default(x, p)", "_pdist_forward.default via contiguous_pdist(x, p) if rank(x) == 2 and p >= 0"]
    aten_backward: [_pdist_backward.default]
    paddle: pdist(x, p)
