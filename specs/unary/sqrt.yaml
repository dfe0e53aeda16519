- op: sqrt
  like: unary_function
  doc: The square root. NaN below 0; on that cut, a complex root has the sign of x's imaginary zero.
  dtypes: [float, complex]
  precise: precise.sqrt
  # The root jumps across its cut.
  singular: imag(x) == 0 and real(x) <= 0
  calls: {aten: sqrt.default, onnx: Sqrt, array_api: sqrt, paddle: sqrt, jax: numpy.sqrt, paddle_lite: sqrt}
