- op: fmax
  like: extremum
  doc: The larger of x and y; where one is NaN, the other.
  aliases: [elementwise_fmax]
  args: (Tensor x, Tensor y)
  dtypes: [bool, int, float]
  on_request: [bool]
  shape: broadcast(x, y)
  kernels: null
  calls: {aten: fmax.default, paddle: fmax, jax: numpy.fmax}
