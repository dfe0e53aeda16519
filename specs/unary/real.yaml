- op: real
  like: unary
  doc: The real part.
  dtypes: [complex]
  reference: pointwise.real
  precise: mpmath.re
  out_dtype: real(x)
  accuracy: copy
  view: (x -> out)
  lod: null
  calls: {aten: real.default, aten_backward: select_backward.default,
          array_api: real, paddle: real, jax: numpy.real}
