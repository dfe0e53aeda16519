- op: qr
  like: matrix_op
  doc: >
    x = q @ r, where q has orthonormal columns and r is upper triangular with a real diagonal.
    In the mode complete q is square.
  args: (Tensor x, str mode = "reduced")
  output: Tensor(q), Tensor(r)
  let: {inner: "x[-2] if mode == 'complete' else min(x[-2], x[-1])"}
  draw: {mode: [reduced, complete]}
  shape: {q: "[*x[:-1], inner]", r: "[*x[:-2], inner, x[-1]]"}
  up_to_sign: {q: columns, r: rows}
  accuracy:
    q: {scale: decompositions.q_scale}
    r: {scale: decompositions.r_scale, underflows: true}
  unjudged: {q: decompositions.q_unjudged, r: decompositions.r_unjudged}
  residuals: decompositions.qr_residuals
  cancelling_terms: decompositions.qr_terms
  calls:
    aten: linalg_qr.default(x, mode)
    array_api: linalg.qr(x, mode=mode)
    paddle: linalg.qr(x, mode)
    jax: numpy.linalg.qr(x, mode)
