- op: foreach_addcmul
  like: foreach_ternary
  doc: x + scalars * y * z for each member. scalars has a number for each member, or one for all.
  accuracy:
    # The product may be taken in any order, and its first step may underflow.
    scale: abs(x) + abs(out) + smallest_normal * (abs(scalars) + abs(y) + abs(z))
    intermediates: [y * z * narrowing, scalars * y * narrowing, scalars * y * z * narrowing]
  # The number, and the whole product.
  stored: 2 * abs(out - x)
  calls:
    aten:
      - _foreach_addcmul.Scalar(x, y, z, scalars[0]) if len(scalars) == 1
      - _foreach_addcmul.ScalarList(x, y, z, scalars) if len(scalars) == len(x)
