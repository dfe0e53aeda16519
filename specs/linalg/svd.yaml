- op: svd
  like: matrix_op
  doc: >
    x = u @ diag(s) @ vh, where u has orthonormal columns, vh has orthonormal rows, and s descends to no less than 0.
    With full_matrices u and vh are square.
  args: (Tensor x, bool full_matrices = false)
  output: Tensor(u), Tensor(s), Tensor(vh)
  let: {count: "min(x[-2], x[-1])"}
  shape:
    u: "[*x[:-1], x[-2] if full_matrices else count]"
    s: "[*x[:-2], count]"
    vh: "[*x[:-2], x[-1] if full_matrices else count, x[-1]]"
  out_dtype: {s: real(x)}
  up_to_phase: {u: columns, vh: rows}
  accuracy:
    u: {scale: decompositions.u_scale}
    s: {scale: decompositions.singular_scale, underflows: true}
    vh: {scale: decompositions.vh_scale}
  unjudged: {u: decompositions.u_unjudged, vh: decompositions.vh_unjudged}
  residuals: decompositions.svd_residuals
  cancelling_terms: decompositions.svd_terms
  calls:
    aten: _linalg_svd.default(x, full_matrices, true)
    array_api: linalg.svd(x, full_matrices=full_matrices)
    paddle: linalg.svd(x, full_matrices)
    jax: numpy.linalg.svd(x, full_matrices)
