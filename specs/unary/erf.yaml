- op: erf
  doc: The error function.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.erf
  precise: precise.erf
  accuracy: function
  inplace: (x -> out)
  backward: erf_grad
  legacy_names: {x: X, out: Out}
