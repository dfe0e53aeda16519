- op: imag
  like: unary
  doc: The imaginary part.
  dtypes: [complex]
  reference: pointwise.imag
  precise: mpmath.im
  out_dtype: real(x)
  accuracy: copy
  view: (x -> out)
  lod: null
  calls: {aten: imag.default, aten_backward: select_backward.default,
          array_api: imag, paddle: imag, jax: numpy.imag}
