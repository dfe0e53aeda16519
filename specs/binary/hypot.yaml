- op: hypot
  like: binary
  doc: sqrt(x ** 2 + y ** 2), with no overflow on the way; infinite if either is, even beside NaN.
  precise: mpmath.hypot
  accuracy: function
  stored: 2 * abs(out)
  gradient_stored: 0
  inplace: (x -> out)
  # The tip of a cone.
  singular: x == 0 and y == 0
  # The quotient rule gives 1 / out - x ** 2 / out ** 3, which cancels beside an axis.
  gradient_floor: 0 if order == 1 else 1 / out
  calls: {aten: hypot.default, array_api: hypot, paddle: hypot, jax: numpy.hypot}
