- op: dot
  doc: The sum of the products of two vectors' elements. Neither is conjugated.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float, int32, int64, complex]
  inputs:
    x: [n]
    y: [n]
  requires: x == y
  # Of matrices, NumPy takes the product and Paddle the dot of each row, and torch refuses them.
  unspecified: rank(x) != 1 or rank(y) != 1
  shape: "[]"
  reference: linalg.dot
  accuracy:
    model: sum
    length: x[0]
  backward: dot_grad
  legacy_names: {x: X, y: Y, out: Out}
