- op: ldexp
  doc: x * 2 ** y for an integer y, with no overflow on the way.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  inputs:
    y:
      dtypes: [int32]
      # Wide enough to take the smallest float64 past the largest.
      range: [-2200, 2200]
  shape: broadcast(x, y)
  reference: binary.ldexp
  accuracy: arithmetic
  backward: ldexp_grad
