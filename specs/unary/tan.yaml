- op: tan
  like: periodic_function
  doc: The tangent of x radians.
  dtypes: [float, complex]
  on_request: [complex]
  # The saved output, and its square.
  gradient_stored: 2 * out ** 2
  precise: precise.tan
  # Kernels take 1 + out ** 2 from the rounded output, which nears i far from the real axis.
  gradient_floor: order if is_complex(x) else 0
  calls: {aten: tan.default, onnx: Tan, array_api: tan, paddle: tan, jax: numpy.tan, paddle_lite: tan}
