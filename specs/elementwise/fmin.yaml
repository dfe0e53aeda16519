- op: fmin
  like: extremum
  doc: The smaller of x and y; where one is NaN, the other.
  aliases: [elementwise_fmin]
  args: (Tensor x, Tensor y)
  dtypes: [bool, int, float]
  on_request: [bool]
  shape: broadcast(x, y)
  kernels: null
  calls: {aten: fmin.default, paddle: fmin, jax: numpy.fmin}
