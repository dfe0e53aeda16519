- op: asinh
  doc: The inverse hyperbolic sine.
  aliases: [arcsinh]
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.asinh
  precise: precise.asinh
  accuracy: function
  inplace: (x -> out)
  backward: asinh_grad
  legacy_names: {x: X, out: Out}
