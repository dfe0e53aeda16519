- op: sin
  like: periodic_function
  doc: The sine of x radians.
  dtypes: [float, complex]
  on_request: [complex]
  precise: precise.sin
  calls: {aten: sin.default, onnx: Sin, array_api: sin, paddle: sin, jax: numpy.sin, paddle_lite: sin}
