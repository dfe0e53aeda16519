- op: ldexp
  like: binary
  doc: x * 2 ** y for an integer y, with no overflow on the way.
  inputs:
    y:
      dtypes: [int32]
      # Wide enough to take the smallest float64 past the largest.
      range: [-2200, 2200]
  precise: precise.ldexp
  accuracy: arithmetic
  gradient_stored: 0
  calls: {aten: ldexp.Tensor, paddle: ldexp, jax: numpy.ldexp}
