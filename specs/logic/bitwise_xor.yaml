- op: bitwise_xor
  like: bitwise
  doc: The exclusive or of each bit of x and y.
  calls: {aten: [bitwise_xor.Tensor, "bitwise_xor.Scalar(x, number(y))"], onnx: BitwiseXor, array_api: bitwise_xor,
          paddle: bitwise_xor, jax: numpy.bitwise_xor}
