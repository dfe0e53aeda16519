- op: angle
  doc: The argument of a complex number, from -pi to pi; for a real one 0 or pi.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  reference: unary.angle
  precise: precise.angle
  out_dtype: real(x)
  accuracy: function
  # Frameworks differ on whether a real -0.0 is negative.
  unjudged: not is_complex(x) and x == 0
  backward: angle_grad
  singular: imag(x) == 0 and real(x) <= 0 if is_complex(x) else x == 0
  legacy_names: {x: X, out: Out}
