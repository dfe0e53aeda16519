- op: sinh
  like: complex_function
  doc: The hyperbolic sine.
  precise: precise.sinh
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  calls: {aten: sinh.default, onnx: Sinh, array_api: sinh, paddle: sinh, jax: numpy.sinh}
