- op: cholesky
  like: square_matrix_op
  doc: >
    The lower triangular L with a positive diagonal for which x = L @ L^H, or with upper its adjoint.
    Only the triangle of x that the result takes is read.
  args: (Tensor x, bool upper = false)
  inputs:
    x:
      hermitian: true
      drawn_by: drawn_matrices.positive_definite
  assumes:
    - x is positive definite to working precision: drawn_matrices.is_positive_definite
  accuracy: {scale: solvers.cholesky_scale}
  residuals: solvers.cholesky_residuals
  cancelling_terms: solvers.cholesky_terms
  calls:
    aten: ["linalg_cholesky.default(x, upper=upper)", "linalg_cholesky_ex.default(x, upper=upper) -> out, _"]
    array_api: linalg.cholesky via cholesky(x, upper)
    paddle: linalg.cholesky(x, upper)
    jax: numpy.linalg.cholesky via cholesky(x, upper)
