- op: square
  doc: x * x.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, int, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.square
  precise: precise.square
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 2
  # No standard says what a complex product is where one of its terms is infinite.
  unjudged: is_complex(x) and (isinf(x) or abs(out) > largest)
  inplace: (x -> out)
  backward: square_grad
  legacy_names: {x: X, out: Out}
