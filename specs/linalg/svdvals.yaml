- op: svdvals
  like: matrix_op
  doc: The singular values of each matrix, in descending order.
  output: Tensor(s)
  shape: "[*x[:-2], min(x[-2], x[-1])]"
  out_dtype: real(x)
  accuracy: {scale: decompositions.singular_scale, underflows: true}
  residuals: decompositions.svdvals_residuals
  singular: decompositions.svdvals_singular
  cancelling_terms: decompositions.svdvals_terms
  calls:
    aten: [linalg_svdvals.default, "_linalg_svd.default via svd_without_vectors(x) -> _, s, _"]
    array_api: linalg.svdvals
    paddle: linalg.svdvals
    jax: numpy.linalg.svdvals
