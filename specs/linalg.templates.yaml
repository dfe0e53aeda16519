# Products and matrix ops.

# A spec gives the let `product`, the shape of x @ y.
- template: scaled_product
  like: contraction
  args: (Tensor input, Tensor x, Tensor y, Scalar beta = 1, Scalar alpha = 1)
  shape: product
  reference: products.scaled_product
  stored: products.scaled_product_stored
  unjudged: products.scaled_product_unjudged
  inplace: (input -> out)
  legacy_names: {input: Input}

- template: matrix_op
  like: tensor_op
  args: (Tensor x)
  dtypes: [float32, float64, complex]
  inputs:
    x:
      shape: "[*batch, m, n]"
      drawn_by: drawn_matrices.of_any_rank
  assumes:
    - x is far from overflow and underflow: drawn_matrices.is_in_range
  requires: rank(x) >= 2
  reference: decompositions.<op>

# A backward pass may well build a projector as large as the longer side squared, which no tensor's size shows.
- template: projecting_matrix_op
  like: matrix_op
  inputs:
    x: {shape: "[*batch, min(m, 2100), min(n, 2100)]"}

- template: square_matrix_op
  like: matrix_op
  inputs:
    x: {shape: "[*batch, n, n]"}
  requires: ["rank(x) >= 2", "x[-1] == x[-2]"]
  shape: x
  reference: solvers.<op>

- template: linear_system
  like: square_matrix_op
  args: (Tensor x, Tensor y)
  inputs:
    x: {shape: "[*broadcastable(batch), n, n]"}
    y: {shape: "[*broadcastable(batch), n, k]"}
  requires: ["rank(x) >= 2 and rank(y) >= 2", "x[-1] == x[-2]", "x[-1] == y[-2]"]
  shape: "[*broadcast(x[:-2], y[:-2]), *y[-2:]]"
