- op: angle
  like: unary
  doc: The argument of a complex number, from -pi to pi; for a real one 0 or pi.
  dtypes: [float, complex]
  precise: precise.angle
  out_dtype: real(x)
  accuracy: function
  stored: 2 * abs(out)
  gradient_stored: 0
  # Frameworks differ on whether a real -0.0 is negative.
  unjudged: not is_complex(x) and x == 0
  # The angle jumps across the negative axis.
  singular: imag(x) == 0 and real(x) <= 0 if is_complex(x) else x == 0
  lod: null
  calls: {aten: angle.default, paddle: angle, jax: numpy.angle}
