- op: tan
  doc: The tangent of x radians.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.tan
  precise: precise.tan
  accuracy: function
  inplace: (x -> out)
  backward: tan_grad
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(x) > 2 ** (20 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
