- op: matrix_power
  like: square_matrix_op
  doc: The product of n copies of each matrix, or for a negative n of its inverse.
  args: (Tensor x, int n)
  dtypes: [float, complex]
  inputs:
    x:
      shape: "[*batch, m, m]"
      drawn_by: drawn_matrices.for_power
  assumes:
    - x is finite, and for a negative n invertible to working precision: drawn_matrices.has_power
  draw: {n: [0, 1, 2, 3, 4, 5, 7, -1, -2, -3]}
  accuracy: {scale: solvers.power_scale, length: "x[-1]", intermediates: solvers.power_terms, underflows: true}
  stored: solvers.power_stored
  gradient_stored: solvers.power_grad_stored
  cancelling_terms: solvers.power_cancelling_terms
  calls:
    aten: linalg_matrix_power.default(x, n)
    array_api: linalg.matrix_power(x, n)
    paddle: linalg.matrix_power(x, n)
    jax: numpy.linalg.matrix_power(x, n)
