- op: matrix_rank
  like: matrix_op
  doc: >
    The number of singular values above atol, and above rtol times the largest.
    An rtol of -1 stands for eps times the longer side, or for 0 if there is an atol.
  args: (Tensor x, double atol = 0, double rtol = -1)
  draw:
    atol: one_of(0, 0, 0, 0.5)
    rtol: one_of(-1, 0.0009765625, 0.0009765625, 0.03125, 0.25)
  unspecified: atol < 0 or rtol < 0 and rtol != -1
  shape: x[:-2]
  out_dtype: int64
  accuracy: exact
  unjudged: decompositions.rank_unjudged
  residuals: decompositions.rank_residuals
  backward: null
  calls:
    aten: linalg_matrix_rank.atol_rtol_float(x, atol=atol, rtol=none if rtol == -1 else rtol)
    array_api: linalg.matrix_rank(x, rtol=none if rtol == -1 else rtol)
    paddle: linalg.matrix_rank via matrix_rank(x, atol, rtol)
    jax: numpy.linalg.matrix_rank(x, none if rtol == -1 else rtol)
