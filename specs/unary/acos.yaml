- op: acos
  like: complex_function
  doc: The inverse cosine; NaN outside -1 to 1.
  aliases: [arccos]
  # x * x, and its difference from 1.
  gradient_stored: derivative * x * x / abs(1 - x * x)
  precise: precise.acos
  # The cut and its ends.
  singular: imag(x) == 0 and abs(x) >= 1
  calls: {aten: acos.default, onnx: Acos, array_api: acos, paddle: acos, jax: numpy.acos, paddle_lite: acos}
