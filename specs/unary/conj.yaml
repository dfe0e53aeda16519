- op: conj
  doc: The complex conjugate; a real x itself.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.conj
  precise: precise.conj
  accuracy: exact
  view: (x -> out)
  backward: conj_grad
  legacy_names: {x: X, out: Out}
