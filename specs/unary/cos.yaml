- op: cos
  doc: The cosine of x radians.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.cos
  precise: precise.cos
  accuracy: function
  inplace: (x -> out)
  backward: cos_grad
  # Past this the period is shorter than any step of a numerical derivative.
  singular: abs(x) > 2 ** (20 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
