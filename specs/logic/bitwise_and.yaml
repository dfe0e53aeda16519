- op: bitwise_and
  like: bitwise
  doc: The and of each bit of x and y.
  calls: {aten: [bitwise_and.Tensor, "bitwise_and.Scalar(x, number(y))"], onnx: BitwiseAnd, array_api: bitwise_and,
          paddle: bitwise_and, jax: numpy.bitwise_and, paddle_lite: bitwise_and}
