- op: abs
  like: unary
  doc: The absolute value, or the modulus of a complex number.
  dtypes: [all]
  on_request: [bool, unsigned]
  precise: precise.abs
  out_dtype: real(x)
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 0
  gradient_stored: 0
  inplace: (x -> out)
  kinks: x == 0
  lod: null
  calls: {aten: abs.default, onnx: Abs, array_api: abs, paddle: abs, jax: numpy.abs, paddle_lite: abs}
