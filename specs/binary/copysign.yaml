- op: copysign
  doc: The size of x with the sign of y, which may be that of a zero.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.copysign
  accuracy: copy
  # The sign of a NaN never counts.
  unjudged: isnan(y)
  inplace: (x -> out)
  backward: copysign_grad
  kinks: x == 0
  singular: {y: y == 0}
