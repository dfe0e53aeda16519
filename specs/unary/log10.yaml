- op: log10
  like: complex_function
  doc: The logarithm to base 10; NaN below 0.
  precise: precise.log10
  # The cut and its ends.
  singular: imag(x) == 0 and real(x) <= 0
  calls: {aten: log10.default, array_api: log10, paddle: log10, jax: numpy.log10}
