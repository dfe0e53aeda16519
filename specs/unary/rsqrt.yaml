- op: rsqrt
  doc: 1 / sqrt(x).
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.rsqrt
  precise: precise.rsqrt
  accuracy: function
  inplace: (x -> out)
  backward: rsqrt_grad
  legacy_names: {x: X, out: Out}
