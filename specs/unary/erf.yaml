- op: erf
  like: unary_function
  doc: The error function.
  precise: mpmath.erf
  # x * x, in an exponent.
  gradient_stored: derivative * 2 * x * x
  calls: {aten: erf.default, onnx: Erf, paddle: erf, jax: scipy.special.erf, paddle_lite: erf}
