- op: bmm
  doc: The products of two equally long stacks of matrices. Nothing broadcasts.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int32, int64, complex]
  inputs:
    # The inner length is drawn first, so that it is the one that meets the long sums.
    x: "[between(1, 3) if k else between(0, 1), m, k]"
    y: "[x[0], k, n]"
  requires: ["rank(x) == 3 and rank(y) == 3", "x[0] == y[0]", "x[2] == y[1]"]
  shape: "[x[0], x[1], y[2]]"
  reference: linalg.bmm
  accuracy:
    model: sum
    length: x[2]
  backward: bmm_grad
  legacy_names: {x: X, y: Y, out: Out}
