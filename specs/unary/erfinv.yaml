- op: erfinv
  doc: The inverse of the error function; NaN outside -1 to 1.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.erfinv
  precise: precise.erfinv
  accuracy: function
  inplace: (x -> out)
  backward: erfinv_grad
  legacy_names: {x: X, out: Out}
