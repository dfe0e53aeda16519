- op: cosh
  like: complex_function
  doc: The hyperbolic cosine.
  precise: precise.cosh
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  calls: {aten: cosh.default, onnx: Cosh, array_api: cosh, paddle: cosh, jax: numpy.cosh}
