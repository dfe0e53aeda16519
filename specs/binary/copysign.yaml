- op: copysign
  like: binary
  doc: The size of x with the sign of y, which may be that of a zero.
  accuracy: copy
  # The sign of a NaN never counts.
  unjudged: isnan(y)
  inplace: (x -> out)
  kinks: x == 0
  # The sign jumps there.
  singular: {y: y == 0}
  calls: {aten: copysign.Tensor, array_api: copysign, paddle: copysign, jax: numpy.copysign}
