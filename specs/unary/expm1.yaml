- op: expm1
  like: complex_function
  doc: exp(x) - 1, precise near 0.
  precise: precise.expm1
  # Kernels take out + 1 from the rounded output.
  gradient_floor: 1
  # The slope is taken from the saved output.
  gradient_stored: abs(out)
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(imag(x)) > 2 ** (20 if order == 1 else 10)
  calls: {aten: expm1.default, onnx: Expm1, array_api: expm1, paddle: expm1, jax: numpy.expm1}
