- op: tanh
  like: complex_function
  doc: The hyperbolic tangent.
  precise: precise.tanh
  # Kernels take 1 - out ** 2 from the rounded output.
  gradient_floor: order
  # The saved output, and its square.
  gradient_stored: 3 * out ** 2
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  calls: {aten: tanh.default, aten_backward: tanh_backward.default,
          onnx: Tanh, array_api: tanh, paddle: tanh, jax: numpy.tanh, paddle_lite: tanh}
