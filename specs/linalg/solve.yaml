- op: solve
  like: linear_system
  doc: The solution of x @ out = y for a square x. y is one vector, or matrices. Leading axes broadcast.
  inputs:
    x:
      drawn_by: drawn_matrices.invertible
    y:
      shape: "[n] if one_of(0, 0, 0, 1) else [*broadcastable(batch), n, k]"
      drawn_by: drawn_matrices.right_side
  assumes:
    - x is invertible to working precision: drawn_matrices.has_full_rank
    - y is finite: drawn_matrices.is_finite
  requires: ["rank(x) >= 2 and rank(y) >= 1", "x[-1] == x[-2]", "x[-1] == y[-2:][0]"]
  # torch, and NumPy before 2.0, take such a y as a vector for each matrix.
  unspecified: rank(y) > 1 and y == x[:-1]
  shape: "x[:-1] if rank(y) == 1 else [*broadcast(x[:-2], y[:-2]), *y[-2:]]"
  accuracy: {scale: solvers.solve_scale}
  unjudged: solvers.solve_unjudged
  residuals: solvers.solve_residuals
  cancelling_terms: {x: solvers.solve_x_terms, y: solvers.solve_y_terms}
  calls:
    aten: ["linalg_solve.default", "_linalg_solve_ex.default -> out, _, _, _"]
    array_api: linalg.solve
    paddle: linalg.solve
    jax: numpy.linalg.solve
