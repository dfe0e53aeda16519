- op: conj
  like: unary
  doc: The complex conjugate; a real x itself.
  dtypes: [all]
  on_request: [bool, int]
  precise: mpmath.conj
  accuracy: exact
  view: (x -> out)
  calls: {aten: [conj.default, _conj.default], array_api: conj, paddle: conj, jax: numpy.conj}
