- op: erfc
  like: unary_function
  doc: 1 - erf(x), with all its digits where it is small.
  reference: pointwise.erfc
  precise: precise_pointwise.erfc
  accuracy: {model: function, underflows: true}
  # x * x, in an exponent.
  gradient_stored: derivative * 2 * x * x
  calls: {aten: erfc.default, jax: scipy.special.erfc}
