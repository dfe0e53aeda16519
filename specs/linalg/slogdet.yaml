- op: slogdet
  like: square_matrix_op
  doc: The determinant over its size, and the logarithm of that size. For a singular matrix they are 0 and -inf.
  output: Tensor(sign), Tensor(logabsdet)
  shape: x[:-2]
  out_dtype: {logabsdet: real(x)}
  accuracy:
    sign: {scale: solvers.sign_scale}
    logabsdet: {scale: solvers.logabsdet_scale}
  unjudged: solvers.slogdet_unjudged
  cancelling_terms: solvers.slogdet_terms
  calls:
    aten: [linalg_slogdet.default, "_linalg_slogdet.default -> sign, logabsdet, _, _"]
    array_api: linalg.slogdet
    paddle: linalg.slogdet via slogdet(x)
    jax: numpy.linalg.slogdet
