- op: greater_equal
  like: comparison
  doc: x >= y; false if either is NaN.
  calls: {aten: [ge.Tensor, "ge.Scalar(x, number(y))"], onnx: GreaterOrEqual,
          array_api: greater_equal, paddle: greater_equal, jax: numpy.greater_equal,
          paddle_lite: "greater_equal(x, y, axis=-1, force_cpu=false)"}
