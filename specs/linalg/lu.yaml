- op: lu
  like: projecting_matrix_op
  doc: >
    P @ x = L @ U with partial pivoting, as LAPACK's getrf gives it. out holds U, and under it L without its unit
    diagonal. Step i swaps row i with the row pivots[i], counted from 1.
  aliases: [lu_factor]
  output: Tensor(out), Tensor(pivots)
  shape: {out: x, pivots: "[*x[:-2], min(x[-2], x[-1])]"}
  out_dtype: {pivots: int32}
  accuracy:
    out: {scale: decompositions.lu_scale, underflows: true}
    pivots: exact
  unjudged: {out: decompositions.lu_unjudged, pivots: decompositions.pivots_unjudged}
  residuals: decompositions.lu_residuals
  cancelling_terms: decompositions.lu_terms
  calls:
    aten: linalg_lu_factor_ex.default -> out, pivots, _
    paddle: linalg.lu
    jax: via lu(x)
