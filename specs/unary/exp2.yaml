- op: exp2
  like: unary_function
  doc: 2 to the power x.
  reference: pointwise.exp2
  precise: precise_pointwise.exp2
  accuracy: {model: function, underflows: true}
  # The slope is a multiple of the saved output, which may have been flushed.
  gradient_stored: derivative
  gradient_floor: abs(out) / eps if abs(out) < smallest_normal else 0
  calls: {aten: exp2.default, jax: numpy.exp2}
