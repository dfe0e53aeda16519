- op: abs
  doc: The absolute value, or the modulus of a complex number.
  args: (Tensor x)
  output: Tensor(out)
  dtypes: [float, signed, complex]
  elementwise: true
  shape: x
  reference: unary.abs
  precise: precise.abs
  out_dtype: real(x)
  accuracy:
    model: arithmetic
    ulps: 4 if is_complex(x) else 0
  inplace: (x -> out)
  backward: abs_grad
  kinks: x == 0
  legacy_names: {x: X, out: Out}
