- op: trunc
  like: rounding
  doc: x without its fraction.
  dtypes: [float, int]
  on_request: [int]
  precise: precise.trunc
  calls: {aten: trunc.default, array_api: trunc, paddle: trunc, jax: numpy.trunc}
