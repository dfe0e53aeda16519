- op: erfinv
  like: unary_function
  doc: The inverse of the error function; NaN outside -1 to 1.
  precise: mpmath.erfinv
  # The saved output and its square, in an exponent.
  gradient_stored: derivative * 4 * out ** 2
  calls: {aten: erfinv.default, paddle: erfinv, jax: scipy.special.erfinv}
