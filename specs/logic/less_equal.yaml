- op: less_equal
  like: comparison
  doc: x <= y; false if either is NaN.
  calls: {aten: [le.Tensor, "le.Scalar(x, number(y))"], onnx: LessOrEqual,
          array_api: less_equal, paddle: less_equal, jax: numpy.less_equal,
          paddle_lite: "less_equal(x, y, axis=-1, force_cpu=false)"}
