- op: matrix_norm
  like: matrix_op
  doc: >
    A norm of each matrix. "1" and "inf" are the largest sum of sizes in a column and in a row, and "2" the largest
    singular value; with a minus, the smallest. "nuc" is the sum of the singular values, and "fro" the root of the
    sum of squares.
  args: (Tensor x, str ord = "fro", bool keepdim = false)
  dtypes: [float, complex]
  inputs:
    x:
      drawn_by: drawn_matrices.for_norm
  assumes:
    - x is far from overflow and underflow, if singular values are needed: drawn_matrices.has_norm
  draw: {ord: [fro, nuc, "1", "-1", "2", "-2", inf, -inf]}
  # An empty matrix has no extreme.
  unspecified: ord not in ["fro", "nuc"] and 0 in x[-2:]
  shape: "[*x[:-2], 1, 1] if keepdim else x[:-2]"
  out_dtype: real(x)
  accuracy:
    scale: decompositions.matrix_norm_scale
    length: x[-2] if "1" in ord else x[-1] if "inf" in ord else x[-2] * x[-1] if ord == "fro" else 1
  stored: 2 * out
  gradient_stored: 0
  unjudged: decompositions.matrix_norm_unjudged
  kinks: x == 0
  singular: decompositions.matrix_norm_singular
  cancelling_terms: decompositions.matrix_norm_terms
  calls:
    aten: linalg_matrix_norm.default | linalg_matrix_norm.str_ord via matrix_norm(x, ord, keepdim)
    array_api: linalg.matrix_norm via matrix_norm(x, ord, keepdim)
    paddle: linalg.matrix_norm via matrix_norm(x, ord, keepdim)
    jax: numpy.linalg.matrix_norm via matrix_norm(x, ord, keepdim)
