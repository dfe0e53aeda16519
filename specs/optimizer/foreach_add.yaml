- op: foreach_add
  like: foreach_binary
  doc: >
    Each member of x plus alpha times its member of y, or times the 0-d tensor other; or plus its number in scalars,
    which has one for each member or one for all.
  args: (Tensor[] x, Tensor[] y, Tensor other, Scalar[] scalars = {}, Scalar alpha = 1)
  draw:
    alpha: 1 if scalars else one_of(1, -0.1, 2, 0.001)
  unspecified:
    - (len(y) > 0) + (other is not none) + (len(scalars) > 0) != 1
    - len(scalars) > 0 and alpha != 1
    - len(y) == len(x) and y != x
  accuracy: {scale: abs(x) + abs(out), intermediates: optimizer.added_term}
  # The number, and the product.
  stored: 2 * abs(out - x)
  calls:
    aten:
      - _foreach_add.List(x, y, alpha=alpha) if y
      - _foreach_add.Tensor(x, other, alpha=alpha) if other is not none
      - _foreach_add.Scalar(x, scalars[0]) if len(scalars) == 1
      - _foreach_add.ScalarList(x, scalars) if len(scalars) == len(x)
