- op: sqrt
  doc: The square root. NaN below 0; on that cut, a complex root has the sign of x's imaginary zero.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, complex]
  elementwise: true
  shape: x
  lod: x
  reference: unary.sqrt
  precise: precise.sqrt
  accuracy: function
  # C defines these roots, and no framework promises them.
  unjudged: is_complex(x) and not isfinite(x)
  inplace: (x -> out)
  backward: sqrt_grad
  singular: imag(x) == 0 and real(x) <= 0
  legacy_names: {x: X, out: Out}
