- op: acosh
  like: complex_function
  doc: The inverse hyperbolic cosine; NaN below 1.
  aliases: [arccosh]
  # x * x, and its difference from 1.
  gradient_stored: derivative * x * x / abs(1 - x * x)
  precise: precise.acosh
  # The cut and its ends.
  singular: imag(x) == 0 and real(x) <= 1
  calls: {aten: acosh.default, onnx: Acosh, array_api: acosh, paddle: acosh, jax: numpy.acosh}
