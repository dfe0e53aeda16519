- op: asin
  like: complex_function
  doc: The inverse sine; NaN outside -1 to 1.
  aliases: [arcsin]
  # x * x, and its difference from 1.
  gradient_stored: derivative * x * x / abs(1 - x * x)
  precise: precise.asin
  # The cut and its ends.
  singular: imag(x) == 0 and abs(x) >= 1
  calls: {aten: asin.default, onnx: Asin, array_api: asin, paddle: asin, jax: numpy.asin, paddle_lite: asin}
