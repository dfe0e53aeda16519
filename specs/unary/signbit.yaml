- op: signbit
  like: predicate
  doc: Whether the sign bit of x is set, as it is for -0.0.
  dtypes: [float, int]
  on_request: [int]
  reference: pointwise.signbit
  # The sign of a NaN never counts.
  unjudged: isnan(x)
  calls: {aten: signbit.default, array_api: signbit, paddle: signbit, jax: numpy.signbit}
