- op: log1p
  like: complex_function
  doc: log(1 + x), precise near 0; NaN below -1.
  precise: precise.log1p
  # The cut and its ends.
  singular: imag(x) == 0 and real(x) <= -1
  calls: {aten: log1p.default, onnx: Log1p, array_api: log1p, paddle: log1p, jax: numpy.log1p}
