- op: hypot
  doc: sqrt(x ** 2 + y ** 2), with no overflow on the way; infinite if either is, even beside NaN.
  args: (Tensor x, Tensor y)
  output: Tensor(out)
  dtypes: [float]
  elementwise: true
  shape: broadcast(x, y)
  reference: binary.hypot
  accuracy: function
  inplace: (x -> out)
  backward: hypot_grad
  singular: x == 0 and y == 0
  # The quotient rule gives 1 / out - x ** 2 / out ** 3, which cancels beside an axis.
  gradient_floor: 0 if order == 1 else 1 / out
