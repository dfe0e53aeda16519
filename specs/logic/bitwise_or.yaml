- op: bitwise_or
  like: bitwise
  doc: The or of each bit of x and y.
  calls: {aten: [bitwise_or.Tensor, "bitwise_or.Scalar(x, number(y))"], onnx: BitwiseOr, array_api: bitwise_or,
          paddle: bitwise_or, jax: numpy.bitwise_or}
