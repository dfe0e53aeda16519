- op: log2
  like: complex_function
  doc: The logarithm to base 2; NaN below 0.
  precise: precise.log2
  # The cut and its ends.
  singular: imag(x) == 0 and real(x) <= 0
  calls: {aten: log2.default, array_api: log2, paddle: log2, jax: numpy.log2}
