- op: pinv
  like: projecting_matrix_op
  doc: >
    The pseudo-inverse. Singular values up to atol, or rtol times the largest, count as 0.
    An rtol of -1 stands for eps times the longer side, or for 0 if there is an atol.
  args: (Tensor x, double atol = 0, double rtol = -1)
  draw:
    atol: one_of(0, 0, 0, 0.5)
    rtol: one_of(-1, 0.0009765625, 0.0009765625, 0.03125, 0.25)
  unspecified: atol < 0 or rtol < 0 and rtol != -1
  shape: swap(x, -1, -2)
  accuracy: {scale: decompositions.pinv_scale}
  unjudged: decompositions.pinv_unjudged
  singular: decompositions.pinv_singular
  cancelling_terms: decompositions.pinv_terms
  calls:
    aten: linalg_pinv.atol_rtol_tensor | linalg_pinv.atol_rtol_float via pinv(x, atol, rtol)
    array_api: linalg.pinv(x, rtol=none if rtol == -1 else rtol)
    paddle: linalg.pinv via pinv(x, rtol)
    jax: numpy.linalg.pinv via pinv(x, rtol)
