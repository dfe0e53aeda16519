- op: asinh
  like: complex_function
  doc: The inverse hyperbolic sine.
  aliases: [arcsinh]
  precise: precise.asinh
  # The cut and its ends.
  singular: real(x) == 0 and abs(x) >= 1
  calls: {aten: asinh.default, onnx: Asinh, array_api: asinh, paddle: asinh, jax: numpy.asinh}
