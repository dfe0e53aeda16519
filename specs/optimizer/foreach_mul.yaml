- op: foreach_mul
  like: foreach_binary
  doc: >
    Each member of x times its member of y, the 0-d tensor other, or its number in scalars, which has one for each
    member or one for all.
  accuracy: arithmetic
  calls:
    aten:
      - _foreach_mul.List(x, y) if y
      - _foreach_mul.Tensor(x, other) if other is not none
      - _foreach_mul.Scalar(x, scalars[0]) if len(scalars) == 1
      - _foreach_mul.ScalarList(x, scalars) if len(scalars) == len(x)
