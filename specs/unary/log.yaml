- op: log
  like: complex_function
  doc: The natural logarithm; NaN below 0.
  precise: precise.log
  # The cut and its ends.
  singular: imag(x) == 0 and real(x) <= 0
  calls: {aten: log.default, onnx: Log, array_api: log, paddle: log, jax: numpy.log, paddle_lite: log}
