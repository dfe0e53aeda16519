- op: cos
  like: periodic_function
  doc: The cosine of x radians.
  dtypes: [float, complex]
  on_request: [complex]
  precise: precise.cos
  calls: {aten: cos.default, onnx: Cos, array_api: cos, paddle: cos, jax: numpy.cos, paddle_lite: cos}
