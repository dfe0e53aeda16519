- op: positive
  like: unary
  doc: +x, which is x itself.
  dtypes: [float, int, complex]
  reference: pointwise.positive
  precise: precise_pointwise.positive
  accuracy: copy
  view: (x -> out)
  lod: null
  calls: {aten: positive.default, array_api: positive, paddle: positive, jax: numpy.positive}
