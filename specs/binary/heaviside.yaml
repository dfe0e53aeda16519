- op: heaviside
  like: binary
  doc: 0 where x is negative, 1 where it is positive, and y where it is 0.
  aliases: [elementwise_heaviside]
  accuracy: exact
  # NaN is on neither side of the step.
  unjudged: isnan(x)
  # The step.
  singular: {x: x == 0}
  legacy_names: {x: X, y: Y, out: Out}
  calls: {aten: heaviside.default, paddle: heaviside, jax: numpy.heaviside}
