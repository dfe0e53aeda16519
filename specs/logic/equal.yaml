- op: equal
  like: comparison
  doc: x == y. NaN equals nothing, and -0.0 equals 0.0.
  dtypes: [all]
  calls: {aten: [eq.Tensor, "eq.Scalar(x, number(y))"], onnx: Equal, array_api: equal, paddle: equal, jax: numpy.equal,
          paddle_lite: "equal(x, y, axis=-1, force_cpu=false)"}
