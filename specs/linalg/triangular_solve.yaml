- op: triangular_solve
  like: linear_system
  doc: >
    The solution of T @ out = y, where T is one triangle of x, or its transpose (not conjugated).
    The other triangle is not read, nor with unitriangular the diagonal, which counts as ones.
  aliases: [solve_triangular]
  args: (Tensor x, Tensor y, bool upper = true, bool transpose = false, bool unitriangular = false)
  inputs:
    x:
      drawn_by: drawn_matrices.triangular
    y:
      drawn_by: drawn_matrices.triangular_right_side
  assumes:
    - x is a triangle that is invertible to working precision: drawn_matrices.is_triangular_system
    - y is finite: drawn_matrices.is_finite
  accuracy: {scale: solvers.triangular_scale}
  unjudged: solvers.triangular_unjudged
  residuals: solvers.triangular_residuals
  cancelling_terms: {x: solvers.triangular_x_terms, y: solvers.triangular_y_terms}
  calls:
    aten:
      - linalg_solve_triangular.default(x, y, upper=upper, unitriangular=unitriangular)
      - triangular_solve.default(y, x, upper, transpose, unitriangular) -> out, _
    paddle: linalg.triangular_solve(x, y, upper, transpose, unitriangular)
    jax: via triangular_solve(x, y, upper, transpose, unitriangular)
