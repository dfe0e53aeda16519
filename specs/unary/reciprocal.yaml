- op: reciprocal
  doc: 1 / x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.reciprocal
  precise: precise.reciprocal
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  # No standard says what complex division does at the ends of the range, zero and infinity included.
  unjudged: is_complex(x) and not 4 / largest <= abs(x) <= largest / 4
  inplace: (x -> out)
  backward: reciprocal_grad
  legacy_names: {x: X, out: Out}
