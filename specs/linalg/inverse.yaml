- op: inverse
  like: square_matrix_op
  doc: The inverse of each matrix.
  aliases: [inv]
  inputs:
    x:
      drawn_by: drawn_matrices.invertible
  assumes:
    - x is invertible to working precision: drawn_matrices.has_full_rank
  accuracy: {scale: solvers.inverse_scale}
  residuals: solvers.inverse_residuals
  cancelling_terms: solvers.inverse_terms
  calls:
    aten: [linalg_inv.default, "linalg_inv_ex.default -> out, _"]
    array_api: linalg.inv
    paddle: linalg.inv
    jax: numpy.linalg.inv
    paddle_lite: inverse(Input=x)
