- op: cholesky_solve
  like: linear_system
  doc: >
    The solution of L @ L^H @ out = x, where L is the lower triangle of y, or with upper the adjoint of its upper one.
    The other triangle is not read.
  args: (Tensor x, Tensor y, bool upper = false)
  inputs:
    x:
      shape: "[*broadcastable(batch), n, k]"
      drawn_by: drawn_matrices.finite_right_side
    y:
      shape: "[*broadcastable(batch), n, n]"
      drawn_by: drawn_matrices.cholesky_factor
  assumes:
    - x is finite: drawn_matrices.is_finite_right_side
    - y is the factor of a matrix that is invertible to working precision: drawn_matrices.is_cholesky_factor
  requires: ["rank(x) >= 2 and rank(y) >= 2", "y[-1] == y[-2]", "y[-1] == x[-2]"]
  shape: "[*broadcast(x[:-2], y[:-2]), *x[-2:]]"
  accuracy: {scale: solvers.factored_scale}
  unjudged: solvers.factored_unjudged
  residuals: solvers.factored_residuals
  cancelling_terms: {x: solvers.factored_x_terms, y: solvers.factored_y_terms}
  calls:
    aten: cholesky_solve.default(x, y, upper)
    paddle: linalg.cholesky_solve(x, y, upper)
    jax: via cholesky_solve(x, y, upper)
