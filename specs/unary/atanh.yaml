- op: atanh
  like: complex_function
  doc: The inverse hyperbolic tangent; NaN outside -1 to 1.
  aliases: [arctanh]
  # x * x, and its difference from 1.
  gradient_stored: derivative * 2 * x * x / abs(1 - x * x)
  precise: precise.atanh
  # The cut and its ends.
  singular: imag(x) == 0 and abs(x) >= 1
  calls: {aten: atanh.default, onnx: Atanh, array_api: atanh, paddle: atanh, jax: numpy.atanh}
