- op: ceil
  like: rounding
  doc: The smallest whole number that is at least x.
  dtypes: [float, int]
  on_request: [int]
  precise: mpmath.ceil
  calls: {aten: ceil.default, onnx: Ceil, array_api: ceil, paddle: ceil, jax: numpy.ceil}
