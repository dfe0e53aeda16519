- op: atan2
  like: binary
  doc: The angle of the point with ordinate x and abscissa y, from -pi to pi.
  aliases: [arctan2]
  precise: precise.atan2
  accuracy: function
  stored: 2 * abs(out)
  # The squares, and their sum.
  gradient_stored: 2 * derivative
  singular:
    # The angle jumps across the negative axis.
    x: x == 0 and y <= 0
    y: x == 0 and y == 0
  legacy_names: {x: X1, y: X2, out: Out}
  calls: {aten: [atan2.default, atan2.out via atan2_into], array_api: atan2, paddle: atan2, jax: numpy.atan2}
