- op: foreach_div
  like: foreach_binary
  doc: >
    Each member of x over its member of y, the 0-d tensor other, or its number in scalars, which has one for each
    member or one for all.
  accuracy: arithmetic
  # x / y, which is divided by y again.
  gradient_stored: {x: 0, y: 2 * abs(out / y)}
  calls:
    aten:
      - _foreach_div.List(x, y) if y
      - _foreach_div.Tensor(x, other) if other is not none
      - _foreach_div.Scalar(x, scalars[0]) if len(scalars) == 1
      - _foreach_div.ScalarList(x, scalars) if len(scalars) == len(x)
