- op: trunc
  doc: x without its fraction.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: x
  lod: x
  reference: unary.trunc
  precise: precise.trunc
  accuracy: exact
  inplace: (x -> out)
  backward: trunc_grad
  # At a jump, or where jumps lie closer together than the steps of a numerical derivative.
  singular: x == floor(x) or abs(x) > 2 ** (16 if order == 1 else 10)
  legacy_names: {x: X, out: Out}
