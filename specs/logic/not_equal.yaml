- op: not_equal
  like: comparison
  doc: x != y, which is true if either is NaN.
  dtypes: [all]
  calls: {aten: [ne.Tensor, "ne.Scalar(x, number(y))"], array_api: not_equal, paddle: not_equal, jax: numpy.not_equal,
          paddle_lite: "not_equal(x, y, axis=-1, force_cpu=false)",
          onnx: via not_equal}
