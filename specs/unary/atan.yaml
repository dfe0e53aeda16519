- op: atan
  like: complex_function
  doc: The inverse tangent.
  aliases: [arctan]
  precise: precise.atan
  # The cut and its ends.
  singular: real(x) == 0 and abs(x) >= 1
  calls: {aten: atan.default, onnx: Atan, array_api: atan, paddle: atan, jax: numpy.atan, paddle_lite: atan}
