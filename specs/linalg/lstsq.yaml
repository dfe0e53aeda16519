- op: lstsq
  like: projecting_matrix_op
  doc: For x of full rank, the out that makes each column of x @ out - y shortest; of several, the shortest out.
  args: (Tensor x, Tensor y)
  inputs:
    x:
      drawn_by: drawn_matrices.invertible
    y:
      shape: "[*x[:-1], k]"
      drawn_by: drawn_matrices.right_side
  assumes:
    - x is of full rank to working precision: drawn_matrices.has_full_rank
    - y is finite: drawn_matrices.is_finite
  requires: ["rank(x) >= 2 and rank(y) >= 2", "x[-2] == y[-2]"]
  # torch broadcasts, and takes a y of lower rank as vectors. The others do neither.
  unspecified: rank(x) >= 2 and rank(y) >= 1 and (rank(x) != rank(y) or x[:-2] != y[:-2])
  shape: "[*x[:-2], x[-1], y[-1]]"
  reference: solvers.lstsq
  accuracy: {scale: solvers.lstsq_scale}
  unjudged: solvers.solve_unjudged
  cancelling_terms: {x: solvers.lstsq_x_terms, y: solvers.solve_y_terms}
  calls:
    aten: ['linalg_lstsq.default(x, y, driver="gels") -> out, _, _, _', "linalg_lstsq.default -> out, _, _, _"]
    paddle: linalg.lstsq(x, y, driver="gels") -> out, _, _, _
    jax: numpy.linalg.lstsq -> out, _, _, _ if rank(x) == 2
